import type { Command, Option } from 'commander';
import { RequiredName, type Requirements } from '#shared/desktop/image-check';
import { InputError } from '#shared/errors';
import { repeatableOption } from './common';

export interface RequirementFlags {
  requireProgram?: string[];
  requireModule?: string[];
  requireFile?: string[];
}

function requirementOption(flags: string, description: string): Option {
  const option: Option = repeatableOption(flags, description, (name) => {
    const problem = RequiredName.safeParse(name).error?.issues[0];
    if (problem) throw new InputError(`${option.long} needs another value. ${problem.message}`);
    return name;
  });
  return option;
}

export function addRequirementOptions(command: Command): Command {
  return command
    .addOption(requirementOption('--require-program <name>', 'a program that the image must have'))
    .addOption(requirementOption('--require-module <name>', 'a module that its python3 must import'))
    .addOption(requirementOption('--require-file <path>', 'a file or folder that it must have'));
}

/** Flags add to the saved requirements, so that asking for one more never drops the rest. */
export function withFlags(
  { programs, modules, files }: Requirements,
  { requireProgram = [], requireModule = [], requireFile = [] }: RequirementFlags,
): Requirements {
  return {
    programs: [...programs, ...requireProgram],
    modules: [...modules, ...requireModule],
    files: [...files, ...requireFile],
  };
}
