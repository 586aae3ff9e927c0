import { resolve } from 'node:path';
import { type Command, Option } from 'commander';
import { DEFAULT_SETTINGS, parseScreenSize, type Settings } from '#shared/app/settings';
import { InputError } from '#shared/errors';
import type { Size } from '#shared/geometry';
import type { Keep } from '#shared/log/options';
import type { Provider } from '#shared/models/providers';
import { readReach } from '#shared/network/reach';
import { startOf } from '#shared/sweeps/tasks';
import { Service } from '../../../service/service';
import { loadSettings } from '../../../store/settings';
import { type FollowOptions, follow, IDLE_JUDGE_EVERY, withMonitor } from '../../follow';
import { estimateLines, followSweep } from '../../follow-sweep';
import { type AttachFlags, attachedBy, attachOption, unpinnedOption } from '../../options/attach';
import {
  type BudgetFlags,
  budgetFrom,
  conditionFrom,
  type EngineFlags,
  jsonOption,
  keepListOption,
  monitorOption,
  pinOption,
  providerOption,
  type RuleFlags,
  systemOption,
} from '../../options/common';
import { networkOption } from '../../options/network';
import { type RequirementFlags, withFlags } from '../../options/requirements';
import { addSessionOptions } from '../../options/session';
import { addStartOptions, type StartFlags, takeStart } from '../../options/start';
import { addSweepOptions, type SweepFlags } from '../../options/sweep';
import { note, print, printJson } from '../../output';
import { finalInterruption } from '../../signals';
import { addSaveOptions, planSaving, type SaveFlags } from './save';
import { checkMessage } from './steer';

interface Options
  extends RequirementFlags,
    Omit<BudgetFlags, 'keep'>,
    RuleFlags,
    StartFlags,
    SweepFlags,
    EngineFlags,
    AttachFlags,
    SaveFlags,
    FollowOptions {
  keep?: Keep[];
  provider?: Provider;
  model?: string;
  system?: string;
  size?: Size;
  image?: string;
  network?: 'on' | 'off';
  tasks?: string;
  monitor?: boolean;
}

/** What the flags set, and nothing else, so that a task file can fill in the rest. */
function settingsFrom(options: Options, saved: Settings): Partial<Settings> {
  const [, { network, keep, system, attach: _paths, ...flags }] = takeStart(options);
  return {
    ...flags,
    ...budgetFrom({ ...flags, keep: keep?.at(-1) }, saved),
    ...(system !== undefined && { systemPrompt: system }),
    requires: withFlags(saved.requires, options),
    network: network && network === 'on',
    // Nobody is at a window to approve.
    approve: false,
  };
}

async function runTask(task: string, options: Options): Promise<void> {
  if (options.repeat || options.parallel || (options.keep?.length ?? 0) > 1) {
    throw new InputError('--repeat, --parallel and a list for --keep need a task file. Add --tasks FILE.');
  }
  if (options.cap || options.least || options.varyPins || options.varyRecall || options.estimate) {
    throw new InputError(
      '--cap, --least, --vary-pins, --vary-recall and --estimate are for a sweep. Add --tasks FILE.',
    );
  }
  const interrupted = finalInterruption();
  const service = await Service.create();
  const { home, sessions } = service;
  const saved = await loadSettings(home);
  const settings = { ...settingsFrom(options, saved), judge: conditionFrom(options, saved.judge) };
  const [from] = takeStart(options);
  const wanted = { task, settings, pins: options.pin, from, attach: attachedBy(options) };
  const saveFiles = await planSaving(service, options);
  const work = async (): Promise<void> =>
    follow(sessions, await sessions.start(wanted), interrupted, { ...options, saveFiles });
  await (options.monitor ? withMonitor(service, work) : work());
}

async function runTaskFile(file: string, options: Options): Promise<void> {
  const { readTasks } = await import('../../../service/sweeps/task-file');
  // A sweep can be resumed from another folder.
  const [attach, copy] = [options.attach, options.copy].map((paths) => paths?.map((path) => resolve(path)));
  const from = { ...takeStart(options)[0], attach, copy };
  const tasks = (await readTasks(file)).map((task) => ({ ...task, ...startOf(task, from) }));
  for (const task of tasks) readReach({ ...startOf(task), network: options.network === 'on' });
  const interrupted = finalInterruption();
  const service = await Service.create();
  const saved = await loadSettings(service.home);
  const { keep: keeps = [saved.keep], repeat = 1, parallel = 1 } = options;
  const plan = {
    file,
    tasks,
    keeps,
    leasts: options.least,
    pinSets: options.varyPins,
    variesRecall: options.varyRecall,
    repeat,
    parallel,
    cap: options.cap,
    pins: options.pin,
    settings: settingsFrom(options, saved),
  };
  const { estimateSweep } = await import('../../../service/sweeps/estimate');
  const estimate = await estimateSweep(service.home, plan);
  if (options.estimate) return options.json ? printJson(estimate) : print(estimateLines(estimate).join('\n'));
  for (const line of estimateLines(estimate)) note(line);
  if (options.judgeEvery && !options.judge && !tasks.some(({ judge }) => judge)) note(IDLE_JUDGE_EVERY);
  const { startSweep } = await import('../../../service/sweeps/open');
  const work = async (): Promise<void> =>
    followSweep(service, await startSweep(service, plan), interrupted, options);
  await (options.monitor ? withMonitor(service, work) : work());
}

function run(task: string | undefined, options: Options): Promise<void> {
  const { tasks: file } = options;
  if (task !== undefined && file === undefined) return runTask(task, options);
  if (task === undefined && file !== undefined) return runTaskFile(file, options);
  throw new InputError('Give either a task in quotes or --tasks FILE.');
}

export function addRun(program: Command): void {
  const { keep, model, size } = DEFAULT_SETTINGS;
  const command = program
    .command('run')
    .description('run a session in a new desktop, or sweep a task file')
    .argument('[task]', 'what Claude should do', checkMessage)
    .addOption(
      keepListOption(
        `send only the N most recent images (${keep} unless set); with --tasks, a list such as 1,3,all`,
      ),
    )
    .addOption(providerOption('where the requests go (anthropic unless set)'))
    .option('--model <id>', `the model (${model} unless set)`)
    .addOption(systemOption('add this to the system prompt, in place of the addition in the settings'))
    .addOption(pinOption())
    .addOption(attachOption())
    .addOption(unpinnedOption().conflicts('tasks'))
    .option('--size <WxH>', `the screen (${size.width}x${size.height} unless set)`, (input) =>
      parseScreenSize(input, '--size'),
    )
    .option('--image <name>', 'a Docker image of your own (the one in the settings, or else ours)')
    .addOption(networkOption())
    .option('--agents', 'let the model start child agents')
    .option('--recall', 'number the placeholders, and let the model ask for an elided image again')
    .option('--no-recall', 'leave recall off, whatever the settings or a task file say')
    .option('--keep-sandbox', 'leave the container running at the end')
    .addOption(
      new Option('--tasks <file>', 'run the tasks of a YAML or JSON file at each N').conflicts('keepSandbox'),
    )
    .addOption(monitorOption());
  addSaveOptions(addStartOptions(addSweepOptions(command)));
  addSessionOptions(command).addOption(jsonOption()).action(run);
}
