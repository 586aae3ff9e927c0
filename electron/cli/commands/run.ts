import { type Command, Option } from 'commander';
import type { Size } from '#shared/geometry';
import { DEFAULT_SETTINGS, parseScreenSize } from '#shared/settings';
import { Service } from '../../service/service';
import { loadSettings } from '../../store/settings';
import {
  addBudgetOptions,
  addFormatOptions,
  type BudgetFlags,
  budgetFrom,
  keepOption,
} from '../budget-flags';
import { type FollowOptions, follow } from '../follow';
import { jsonOption } from '../options';
import { addRequirementOptions, type RequirementFlags, withFlags } from '../requirements';
import { addRuleOptions, type RuleFlags } from '../rule-flags';
import { interruption } from '../signals';
import { checkMessage } from './steer';

interface Options extends RequirementFlags, BudgetFlags, RuleFlags, FollowOptions {
  model?: string;
  size?: Size;
  image?: string;
  network?: 'on' | 'off';
}

async function run(task: string, options: Options): Promise<void> {
  const { network, keepSandbox, json, requireProgram, requireModule, requireFile, ...chosen } = options;
  const interrupted = interruption();
  const { home, sessions } = await Service.create();
  const saved = await loadSettings(home);
  const requires = withFlags(saved.requires, options);
  // Nobody is at a window to approve.
  const settings = {
    ...chosen,
    ...budgetFrom(options, saved),
    requires,
    network: network && network === 'on',
    approve: false,
  };
  await follow(sessions, await sessions.start({ task, settings }), interrupted, options);
}

export function addRun(program: Command): void {
  const { keep, model, size } = DEFAULT_SETTINGS;
  const command = program
    .command('run')
    .description('run a session in a new desktop')
    .argument('<task>', 'what Claude should do', checkMessage)
    .addOption(keepOption(`send only the N most recent images (${keep} unless set)`))
    .option('--model <id>', `the model (${model} unless set)`)
    .option('--size <WxH>', `the screen (${size.width}x${size.height} unless set)`, (input) =>
      parseScreenSize(input, '--size'),
    )
    .option('--image <name>', 'a Docker image of your own (the one in the settings, or else ours)')
    .addOption(
      new Option('--network <state>', '"on" reaches the internet and your LAN').choices(['on', 'off']),
    )
    .option('--agents', 'let the model start child agents')
    .option('--keep-sandbox', 'leave the container running at the end');
  for (const add of [addBudgetOptions, addFormatOptions, addRuleOptions, addRequirementOptions]) add(command);
  command.addOption(jsonOption()).action(run);
}
