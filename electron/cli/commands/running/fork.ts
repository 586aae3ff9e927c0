import type { Command } from 'commander';
import { DEFAULT_SETTINGS, parseScreenSize } from '#shared/app/settings';
import { InputError } from '#shared/errors';
import { plural } from '#shared/format';
import { formatSize, type Size } from '#shared/geometry';
import type { Conversation } from '#shared/log/conversation';
import { Rules } from '#shared/log/rules';
import type { Provider } from '#shared/models/providers';
import { describeReach, type Reach, reachesOut } from '#shared/network/reach';
import { describeIdlePins } from '#shared/plan/budget-words';
import { conversationBefore, SCRIPTED_THINKING, whyNoFork } from '#shared/replay/fork';
import { describeGap, gapsInRebuild } from '#shared/replay/gaps';
import { isDeed, planRebuild } from '#shared/replay/rebuild';
import { parseEdits } from '#shared/variant/edits';
import { Service } from '../../../service/service';
import type { ForkOptions } from '../../../service/session/fork';
import { changeReach } from '../../../service/session/network';
import { type FollowOptions, follow, withMonitor } from '../../follow';
import { type AttachFlags, attachedBy, attachOption, unpinnedOption } from '../../options/attach';
import {
  addEditOptions,
  type BudgetFlags,
  budgetFrom,
  conditionFrom,
  type EditFlags,
  type EngineFlags,
  jsonOption,
  keepOption,
  monitorOption,
  pinOption,
  providerOption,
  type RuleFlags,
  wholeNumberOption,
} from '../../options/common';
import { addReachOptions, type NetworkFlags, networkOption, reachFrom } from '../../options/network';
import { type RequirementFlags, withFlags } from '../../options/requirements';
import { addSessionOptions } from '../../options/session';
import { note } from '../../output';
import { canAsk, confirm } from '../../questions';
import { finalInterruption } from '../../signals';
import { needsImport, readSource } from '../../source';
import { checkMessage } from './steer';

interface Options
  extends BudgetFlags,
    RuleFlags,
    RequirementFlags,
    FollowOptions,
    EditFlags,
    AttachFlags,
    EngineFlags,
    NetworkFlags {
  turn: number;
  provider?: Provider;
  size?: Size;
  image?: string;
  monitor?: boolean;
}

/** What the flags change. The settings have no say: all else is as the original had it. */
function forkFrom(
  options: Options,
  message: string | undefined,
  { turns, budget, run }: Conversation,
): ForkOptions {
  const { turn, provider, image, size } = options;
  const { sandbox, rules } = run;
  if (size && sandbox && formatSize(size) !== formatSize(sandbox.size))
    throw new InputError(
      `A fork repeats clicks that were made on a screen of ${formatSize(sandbox.size)}, so it keeps that size. Leave out --size.`,
    );
  return {
    turn,
    provider,
    image,
    edits: parseEdits({ ...options, message }),
    attach: attachedBy(options),
    budget: budgetFrom(options, turns[turn - 1]?.request?.budget ?? budget),
    // Nobody is at a window to approve.
    rules: { ...Rules.partial().parse(options), judge: conditionFrom(options, rules.judge), approve: false },
    requires: withFlags(sandbox?.requires ?? DEFAULT_SETTINGS.requires, options),
    ...reachFrom(options),
  };
}

/** `--yes` gives the leave beforehand, and so do flags that name all that the fork reaches. */
async function askForNetwork(
  actions: number,
  reach: Reach,
  { network, forward, allow, yes }: Options,
  interrupted: Promise<void>,
): Promise<void> {
  const cause = reach.network ? 'The network is on' : `The desktop reaches out (${describeReach(reach)})`;
  const isNamed =
    network === 'on' || (!reach.network && (forward || !reach.forward) && (allow || !reach.allow));
  const danger = `${cause}, so ${plural(actions, 'action')} will be done again out there: a form may be sent twice, or an order placed twice.`;
  const waysOut = 'Add --yes to allow that, or --network off.';
  if (yes || isNamed) return note(`warning: ${danger}`);
  if (!canAsk()) throw new InputError(`${danger} ${waysOut}`);
  if (!(await confirm(`${danger} Go on?`, interrupted))) throw new Error(`Nothing was forked. ${waysOut}`);
}

async function fork(source: string, message: string | undefined, options: Options): Promise<void> {
  const service = await Service.create();
  const { home, library, sessions } = service;
  if (await needsImport(source, home))
    throw new InputError(
      `${source} is not a session of Afterimage's own. Another agent's log cannot be forked; \`afterimage import\` gives an export an id.`,
    );
  const { conversation, scripted } = await readSource(source);
  const refusal = whyNoFork(conversation, options.turn);
  if (refusal) throw new InputError(refusal);
  const wanted = forkFrom(options, message, conversation);

  const interrupted = finalInterruption();
  const past = conversationBefore(conversation, options.turn);
  const actions = planRebuild(past).filter(isDeed).length;
  for (const gap of gapsInRebuild(past)) note(`warning: ${describeGap(gap)}`);
  const idlePins = describeIdlePins(options.pin, past.history.images.length);
  if (idlePins) note(`warning: ${idlePins}`);
  if (scripted && !options.model) note(`warning: ${SCRIPTED_THINKING}`);
  const reach = changeReach(home, conversation.run.sandbox ?? { network: false }, wanted);
  if (actions > 0 && reachesOut(reach)) await askForNetwork(actions, reach, options, interrupted);

  const original = await library.resolve(source);
  const { engine, namespace } = options;
  const work = async (): Promise<void> =>
    follow(sessions, await sessions.fork(original, { ...wanted, engine, namespace }), interrupted, options);
  await (options.monitor ? withMonitor(service, work) : work());
}

export function addFork(program: Command): void {
  const command = program
    .command('fork')
    .description('go on from just before a turn, as a new session; what no flag changes stays as it was')
    .argument('<session>', 'its id ("list" shows them, with the samples) or folder')
    .argument('[message]', 'what to tell the model with that turn', checkMessage)
    .addOption(wholeNumberOption('--turn <T>', "the first turn that is the fork's own").makeOptionMandatory())
    .addOption(keepOption('send only the N most recent images'))
    .addOption(pinOption())
    .addOption(attachOption())
    .addOption(unpinnedOption())
    .addOption(providerOption('where the requests go'))
    .option('--size <WxH>', "the screen, which must be the original's", (input) =>
      parseScreenSize(input, '--size'),
    )
    .option('--image <name>', 'another Docker image')
    .addOption(networkOption('"on" repeats the actions out there too'))
    .option('--recall', 'let the model have an elided image back, by its number')
    .option('--no-recall', 'turn recall off, where the original had it')
    .option('--agents', 'let the model start child agents')
    .option('--yes', 'ask nothing: repeat the actions with the network on, and go on if the screen differs')
    .option(
      '--stop-on-departure',
      'stop, with nothing spent, if the rebuilt desktop differs from the recording',
    )
    .option('--keep-sandbox', 'leave the container running at the end')
    .addOption(monitorOption());
  addReachOptions(addEditOptions(command));
  addSessionOptions(command).addOption(jsonOption()).action(fork);
}
