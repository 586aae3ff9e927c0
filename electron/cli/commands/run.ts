import { type Command, Option } from 'commander';
import { MessageText } from '#shared/contract';
import { InputError } from '#shared/errors';
import { plural } from '#shared/format';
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
import { jsonOption, wholeNumberOption } from '../options';
import { EXIT, note, print, printJson } from '../output';
import { noteActivity, noteEvent } from '../progress';
import { addRequirementOptions, type RequirementFlags, withFlags } from '../requirements';
import { interruption } from '../signals';

interface Options extends RequirementFlags, BudgetFlags {
  model?: string;
  size?: Size;
  image?: string;
  network?: 'on' | 'off';
  maxTurns?: number;
  keepSandbox?: boolean;
  json?: boolean;
}

async function run(task: string, options: Options): Promise<void> {
  const { network, keepSandbox, json, requireProgram, requireModule, requireFile, ...chosen } = options;
  const problem = MessageText.safeParse(task).error?.issues[0];
  if (problem) throw new InputError(problem.message);
  const interrupted = interruption();
  const { home, sessions } = await Service.create();
  const saved = await loadSettings(home);
  const requires = withFlags(saved.requires, options);
  const session = await sessions.start({
    task,
    settings: { ...chosen, ...budgetFrom(options, saved), requires, network: network && network === 'on' },
  });
  const { header, conversation } = session.journal;
  note(`Session ${header.id}`);
  session.journal.onEvent((event) => noteEvent(event, conversation));
  sessions.on('activity', () => noteActivity(session.activity));
  void interrupted.then(() => session.handle({ type: 'stop' }));

  const { outcome, reason } = await session.ending;
  const container = keepSandbox ? session.sandbox?.id : undefined;
  if (reason) note(reason);
  await session.close({ keepSandbox });
  if (container) note(`The desktop is still running. Remove it with: docker rm -f ${container.slice(0, 12)}`);

  const turns = conversation.turns.length;
  if (json) printJson({ session: header.id, status: outcome, turns, reason, container });
  else print(`${header.id}: ${outcome} after ${plural(turns, 'turn')}`);
  process.exitCode = outcome === 'finished' ? EXIT.ok : EXIT.failed;
}

export function addRun(program: Command): void {
  const { keep, model, size, maxTurns } = DEFAULT_SETTINGS;
  const command = program
    .command('run')
    .description('run a session in a new desktop')
    .argument('<task>', 'what Claude should do')
    .addOption(keepOption(`send only the N most recent images (${keep} unless set)`))
    .option('--model <id>', `the model (${model} unless set)`)
    .option('--size <WxH>', `the screen (${size.width}x${size.height} unless set)`, (input) =>
      parseScreenSize(input, '--size'),
    )
    .option('--image <name>', 'a Docker image of your own (the one in the settings, or else ours)')
    .addOption(
      new Option('--network <state>', '"on" reaches the internet and your LAN').choices(['on', 'off']),
    )
    .addOption(wholeNumberOption('--max-turns <T>', `stop after this many turns (${maxTurns} unless set)`))
    .option('--keep-sandbox', 'leave the container running at the end');
  for (const add of [addBudgetOptions, addFormatOptions, addRequirementOptions]) add(command);
  command.addOption(jsonOption()).action(run);
}
