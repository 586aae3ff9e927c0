import type { Command, Option } from 'commander';
import type { z } from 'zod';
import { Start } from '#shared/desktop/start';
import { InputError } from '#shared/errors';
import { parsePort } from '#shared/network/reach';
import { repeatableOption } from './common';

export type StartFlags = Omit<Start, 'attach' | 'packages'> & { package?: string[] };

/** A flag that can be repeated. Each value is checked as a task file's would be. */
function listOption<Value>(
  flags: string,
  description: string,
  list: z.ZodOptional<z.ZodArray<z.ZodType<Value>>>,
): Option {
  const option: Option = repeatableOption(flags, description, (input) => {
    const parsed = list.unwrap().element.safeParse(input);
    if (parsed.success) return parsed.data;
    throw new InputError(`${option.long} ${JSON.stringify(input)} ${parsed.error.issues[0]?.message}.`);
  });
  return option;
}

export function packageOption(): Option {
  return listOption('--package <name>', 'add this Debian package to the image', Start.shape.packages);
}

export function addStartOptions(command: Command): Command {
  const { copy, open, setup, allow } = Start.shape;
  return command
    .addOption(listOption('--copy <path>', "copy a file or folder into the desktop's home folder", copy))
    .addOption(listOption('--open <page>', 'open an address, or a copied file, in Firefox', open))
    .addOption(listOption('--setup <command>', 'run this in the desktop before the first request', setup))
    .addOption(
      repeatableOption('--forward <port>', 'let the desktop reach this port of localhost', parsePort),
    )
    .addOption(listOption('--allow <host>', 'let the desktop reach this host, and no others', allow))
    .addOption(packageOption())
    .option('--profile <name>', 'start from a saved home folder');
}

/** Parts the flags that say what to start from and the others. */
export function takeStart<Flags extends StartFlags>(flags: Flags): [Start, Omit<Flags, keyof StartFlags>] {
  const { copy, open, setup, forward, allow, package: packages, profile, ...others } = flags;
  return [{ copy, open, setup, forward, allow, packages, profile }, others];
}
