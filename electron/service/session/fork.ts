import { isDeepStrictEqual } from 'node:util';
import type { Params } from '#shared/app/contract';
import { DEFAULT_SETTINGS } from '#shared/app/settings';
import { InputError } from '#shared/errors';
import { text } from '#shared/log/content';
import { Conversation } from '#shared/log/conversation';
import type { Draft, SandboxOptions, SessionEvent, Setup } from '#shared/log/events';
import { Rules } from '#shared/log/rules';
import { familyOf, type ModelOverrides, modelOf, withPlainTools } from '#shared/models/models';
import type { Provider } from '#shared/models/providers';
import { reachesOut } from '#shared/network/reach';
import { planTurn } from '#shared/plan/plan';
import { inheritedFrom, whyNoFork } from '#shared/replay/fork';
import { editedLog, lastWordsOf, otherModel, replyFor } from '#shared/variant/edits';
import { type AttachedFile, loadAttachments } from '../../agent/attachments/attachments';
import { afterStop } from '../../agent/loop';
import { withNetworkLine } from '../../agent/prompts';
import { createSetup } from '../../agent/setup';
import { logUnsentRequest } from '../../agent/turn';
import { distinct, refsIn } from '../../export/rewrite';
import { ImageStore } from '../../store/content/images';
import { SupplyStore } from '../../store/content/supplies';
import type { Home } from '../../store/home';
import { type Header, Journal } from '../../store/journal';
import { meansAnotherServer } from '../model-server';
import type { StoredSession } from '../stored/stored-session';
import type { SealedReach } from './network';

/** What is left out is as the original had it. */
export interface ForkOptions extends Omit<Params<'fork'>, 'session'> {
  provider?: Provider;
  image?: string;
  requires?: SandboxOptions['requires'];
  /** They go with the message of `edits`. */
  attach?: AttachedFile[];
}

/** What a session's tools and system prompt follow from, beside its model. */
type Equipment = Rules & SandboxOptions & { model: string; provider: Provider };

/** Read from a turn's own setup, since a fork's inherited turns can have had other equipment than it has now. */
function equipmentOf(setup: Setup, latest: Rules & SandboxOptions): Equipment {
  const { model, provider = 'anthropic', tools, numberAt } = setup;
  const agents = tools.some(({ name }) => name === 'spawn_agent');
  return { ...latest, model, provider, agents, recall: numberAt !== undefined };
}

/** The setup as other equipment changes it. All else stays as recorded, the user's part of the prompt included. */
function reequipped(
  setup: Setup,
  was: Equipment,
  now: Equipment,
  models: ModelOverrides,
): Draft<'setup'> | undefined {
  const setupFor = ({ image: _image, requires: _requires, ...equipment }: Equipment): Draft<'setup'> =>
    createSetup({
      ...DEFAULT_SETTINGS,
      ...equipment,
      // The kind of tools is the recording's, whatever the settings have come to say.
      models: withPlainTools(models, modelOf(equipment).id, setup.plainTools ?? false),
    });
  const [before, after] = [setupFor(was), setupFor(now)];
  if (isDeepStrictEqual(before, after)) return undefined;
  const lines = after.system.split('\n');
  const system = before.system
    .split('\n')
    .reduce((prompt, line, index) => prompt.replace(line, () => lines[index] ?? line), setup.system);
  return { ...after, system, maxTokens: setup.maxTokens, options: setup.options, view: setup.view };
}

/** For a past whose blocks were edited: its requests' marks and sizes were those of the original's. */
function replanned(events: SessionEvent[], models: ModelOverrides): SessionEvent[] {
  const conversation = new Conversation();
  for (const event of events) {
    if (event.type !== 'request') conversation.apply(event);
    else {
      const { next } = conversation;
      const { sent, marks, bytes } = planTurn(
        conversation,
        next,
        event.budget,
        modelOf(next.envelope.setup, models),
      );
      conversation.apply({ ...event, sent, marks, bytes });
    }
  }
  return conversation.events;
}

/** A fork that has been checked, and is yet to be written. */
export class Fork {
  /** What its own requests begin with. */
  readonly setup: Draft<'setup'>;
  readonly changesServer: boolean;
  private readonly header: Header;
  private readonly inherited: SessionEvent[];
  private readonly changes: Draft[];
  private readonly newSetup?: Draft<'setup'>;

  /** Throws if the session cannot be forked so. */
  constructor(
    id: string,
    private readonly original: StoredSession,
    private readonly options: ForkOptions,
    reach: SealedReach,
  ) {
    const { conversation, models } = original;
    const { header: recorded, run, events } = conversation;
    const refusal = whyNoFork(conversation, options.turn);
    if (refusal || !recorded || !run.sandbox) throw new InputError(refusal);
    const turn = original.turnOrNext(options.turn);
    const { edits = {}, attach } = options;
    // A message with images has to follow the fork's budget, which would otherwise drop their pins.
    const past = editedLog(
      conversation,
      turn,
      attach?.length ? { ...edits, message: undefined } : edits,
      models,
    );
    const edited = past.findLast((event) => event.type === 'setup') ?? turn.envelope.setup;

    const { image = run.sandbox.image, requires = run.sandbox.requires } = options;
    const sandbox = { ...run.sandbox, image, requires, ...reach };
    const was = equipmentOf(edited, { ...run.rules, ...run.sandbox });
    const rules = { ...Rules.parse(was), ...options.rules };
    const { provider = was.provider } = options;
    const isMoved = provider !== was.provider;
    const now = { ...rules, ...sandbox, model: isMoved ? familyOf(was.model) : was.model, provider };
    const equipped = reequipped(edited, was, now, models);
    this.newSetup = withNetworkLine(equipped ?? edited, sandbox) ?? equipped;
    this.setup = this.newSetup ?? edited;

    const model = modelOf(this.setup, models);
    this.changesServer = meansAnotherServer(modelOf(turn.envelope.setup, models), model);
    const kept = inheritedFrom(past).map((event) =>
      isMoved && event.type === 'reply' ? replyFor(model, event) : event,
    );
    const isRewritten = isMoved || edits.lastMessage || otherModel(turn.envelope.setup, edits, models);
    this.inherited = isRewritten ? replanned(kept, models) : kept;

    const asSent = turn.request?.budget ?? conversation.budget;
    const budget = options.budget ?? asSent;
    this.checkAnswer(budget.diff !== asSent.diff);
    const { prepared } = recorded;
    const isTaskLast = lastWordsOf(conversation, turn)?.text === conversation.task;
    const task = (isTaskLast && edits.lastMessage) || conversation.task;
    const title = events.findLast((event) => event.type === 'renamed')?.title;
    this.header = { task, sandbox, prepared, fork: { session: id, turn: turn.number } };
    this.changes = [
      { type: 'forked' },
      { type: 'budget', budget },
      { type: 'rules', rules },
      ...(title ? [{ type: 'renamed', title } as const] : []),
    ];
  }

  async write(home: Home, image: string | undefined): Promise<Journal> {
    const { answer, attach = [], edits } = this.options;
    const { newSetup } = this;
    const { images, saveIn } = await loadAttachments(
      attach,
      modelOf(this.setup, this.original.models).imageTier,
    );
    const opening = [...this.inherited, ...this.changes, ...(newSetup && !answer ? [newSetup] : [])];
    if (images.length > 0)
      opening.push({ type: 'message', from: 'user', parts: [...images, text(edits?.message ?? '')] });
    const header = { ...this.header, sandbox: { ...this.header.sandbox, image } };
    const journal = await Journal.create(home.sessions, header, opening, async (folder) => {
      await this.copyFiles(folder);
      await saveIn(folder);
    });
    try {
      await this.copyImageText(home, journal.folder);
      if (!answer) return journal;
      // The turn is logged as Ask again sent it, so other tools or another network count from the next.
      const model = modelOf(journal.conversation.next.envelope.setup, this.original.models);
      await logUnsentRequest({ journal, model });
      journal.append({ type: 'reply', ...answer });
      if (newSetup) journal.append(newSetup);
      return journal;
    } catch (error) {
      await journal.close();
      throw error;
    }
  }

  private checkAnswer(changesDiffs: boolean): void {
    const { answer } = this.options;
    if (answer && afterStop(answer, 0, 0).action !== 'accept')
      throw new InputError(
        `This answer ended with "${answer.stopReason}", so it cannot be acted on. Ask again, or fork without it.`,
      );
    if (answer && changesDiffs)
      throw new InputError(
        'This answer was given with "Send what changed" switched for earlier turns too, and a fork switches it only for new screenshots. Fork without the answer.',
      );
  }

  /** Spares Find from reading the inherited pictures again. */
  private async copyImageText(home: Home, folder: string): Promise<void> {
    const { ImageText } = await import('../../find/image-text');
    const ids = distinct(refsIn(this.inherited)).map(({ id }) => id);
    await new ImageText(home, folder).copyFrom(new ImageText(home, this.original.folder), ids);
  }

  /** The fork owns its files, so that the original can be deleted. */
  private async copyFiles(folder: string): Promise<void> {
    const [images, supplies] = [new ImageStore(folder), new SupplyStore(folder)];
    for (const ref of distinct(refsIn(this.inherited))) await images.copyFrom(this.original.images, ref);
    for (const event of this.inherited)
      if (event.type === 'supplied' || event.type === 'copied')
        await supplies.copyFrom(this.original.supplies, event.id);
  }
}

/** For a run of a fork that has not gone live. Throws where starting over would need the user's leave again. */
export function announceRestart(journal: Journal): void {
  const { id, fork } = journal.header;
  const { container, sandbox } = journal.conversation.run;
  if (!container) return;
  if (reachesOut(sandbox))
    throw new InputError(
      `This fork never went on from its rebuilt desktop, and rebuilding would repeat its actions on the network once more. To allow that, fork it again: afterimage fork ${id} --turn ${fork?.turn}`,
    );
  const text = 'This fork never went on from its rebuilt desktop, so a new one is rebuilt from the start.';
  journal.append({ type: 'notice', level: 'info', text });
}

/** Whether a fork that has just gone live was given its first reply, and is to act on it. */
export function hasGivenReply({ header, conversation }: Journal): boolean {
  return conversation.turns.length === header.fork?.turn && !conversation.run.wasTakenOver;
}
