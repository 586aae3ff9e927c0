import type { Settings } from '#shared/app/settings';
import { packageSet } from '#shared/desktop/packages';
import type { Start } from '#shared/desktop/start';
import { InputError } from '#shared/errors';
import { text } from '#shared/log/content';
import { NO_TASK_YET } from '#shared/log/fixed-texts';
import { Budget } from '#shared/log/options';
import { Rules } from '#shared/log/rules';
import { modelOf } from '#shared/models/models';
import { type ReachChoice, readReach } from '#shared/network/reach';
import { pinnedAttachments } from '#shared/plan/attachments';
import { type AttachedFile, filesAt, loadAttachments } from '../../agent/attachments/attachments';
import { childNote } from '../../agent/prompts';
import { createSetup } from '../../agent/setup';
import type { Backend } from '../../sandbox/backend';
import { requireImage } from '../../sandbox/errors';
import { ImageStore } from '../../store/content/images';
import type { Home } from '../../store/home';
import { Journal } from '../../store/journal';
import { loadSettings } from '../../store/settings';
import { type EngineChoice, findEngine } from '../engine/desktops';
import { inheritedEngine, recordEngine, recordedCluster } from '../engine/engine-record';
import type { Keys } from '../keys';
import type { StoredSession } from '../stored/stored-session';
import { inheritStart, planStart } from '../things/start-plan';
import type { NewChild } from './family';
import { Fork, type ForkOptions } from './fork';
import { changeReach, type SealedReach, sealReach } from './network';
import { choiceOf } from './no-task';
import { openingOfReplay } from './replay';

const NOTHING_TO_ATTACH_TO =
  'An image is attached to a task, and this desktop has none. Attach it when you give one.';

export interface NewSession {
  /** Null opens a desktop for a person, which needs no key. */
  task: string | null;
  settings: Partial<Settings>;
  /** They may name images that are yet to come. */
  pins?: number[];
  scripted?: boolean;
  inSweep?: boolean;
  /** Its paths are on this machine. */
  from?: Start;
  /** More images for the task. Those in `from` are all pinned. */
  attach?: AttachedFile[];
}

/** What a replay or a fork may be told of its desktop. */
export type Placement = EngineChoice & { image?: string };

/** Checks what a new session asks for, and writes its folder. Nothing runs yet. */
export class SessionMaker {
  constructor(
    private readonly home: Home,
    private readonly keys: Keys,
  ) {}

  async create({
    task,
    settings: chosen,
    pins,
    scripted,
    inSweep,
    from = {},
    attach = [],
  }: NewSession): Promise<Journal> {
    const { forward, allow } = from;
    const settings = await loadSettings(this.home, chosen);
    const reach = readReach({ network: chosen.network, forward, allow }, settings.network);
    const setup = createSetup({ ...settings, ...reach });
    const named = packageSet([...settings.packages, ...(from.packages ?? [])]);
    const packages = named.length > 0 ? named : undefined;
    const { imageTier } = modelOf(setup, settings.models);
    if (task === null && (from.attach?.length || attach.length)) throw new InputError(NOTHING_TO_ATTACH_TO);
    const { images, saveIn } = await loadAttachments([...filesAt(from.attach), ...attach], imageTier);
    const plan = await planStart(this.home, from, reach);
    // Both throw, which is better than leaving a session that never had a chance.
    if (task !== null) await this.keys.check(setup);
    const backend = await findEngine(this.home, settings);
    const { image, requires, size } = settings;
    requireImage(backend, image);
    const sandbox = {
      image: image || undefined,
      requires,
      size,
      ...sealReach(this.home, reach),
      packages,
    };
    const saved = await loadSettings(this.home);
    const savedImage = image === saved.image;
    const noTask = task === null ? choiceOf(settings, saved) : undefined;
    const header = {
      task: task ?? '',
      noTask,
      sandbox,
      savedImage,
      scripted,
      inSweep,
    };
    const journal = await Journal.create(
      this.home.sessions,
      header,
      [
        setup,
        { type: 'budget', budget: Budget.parse({ ...settings, pins }) },
        { type: 'rules', rules: Rules.parse(settings) },
        ...plan.opening,
        { type: 'message', from: noTask ? 'app' : 'user', parts: [...images, text(task ?? NO_TASK_YET)] },
      ],
      (folder) => saveIn(folder).then(() => plan.fill(folder)),
    );
    await recordEngine(this.home, journal.header.id, backend.cluster);
    return journal;
  }

  /** A child has its parent's model, prompt, budget and desktop options, but not its judge. Pinned attachments go with the context. */
  async createChild(parent: Journal, { task, context, depth, borrowed }: NewChild): Promise<Journal> {
    const { id, scripted } = parent.header;
    const { next, run, events } = parent.conversation;
    // A sweep is done with a run once it has closed its desktop.
    const inSweep = parent.header.inSweep && !events.some(({ type }) => type === 'desktop_closed');
    const { budget, rules, sandbox = parent.header.sandbox } = run;
    const attached = context === undefined ? [] : pinnedAttachments(parent.conversation);
    const plan = inheritStart(parent, borrowed !== undefined);
    const journal = await Journal.create(
      this.home.sessions,
      { task, sandbox, scripted, inSweep, parent: { session: id, depth } },
      [
        next.envelope.setup,
        // A pin names one of the parent's images.
        { type: 'budget', budget: { ...budget, pins: undefined } },
        { type: 'rules', rules: { ...rules, judge: '' } },
        { type: 'message', from: 'app', parts: [text(childNote(context, borrowed !== undefined))] },
        ...plan.opening,
        { type: 'message', from: 'agent', parts: [...attached, text(task)] },
      ],
      async (folder) => {
        for (const { ref } of attached) await new ImageStore(folder).copyFrom(parent.images, ref);
        await plan.fill(folder);
      },
    );
    await recordEngine(this.home, journal.header.id, await recordedCluster(this.home, id));
    return journal;
  }

  async createReplay(id: string, recorded: StoredSession, choice: ReachChoice & Placement): Promise<Journal> {
    const { header, opening } = openingOfReplay(id, recorded, this.reachAfter(recorded, choice));
    const { cluster, image } = await this.placeAfter(id, recorded, choice);
    const sandbox = { ...header.sandbox, image };
    const journal = await Journal.create(this.home.sessions, { ...header, sandbox }, opening);
    await recordEngine(this.home, journal.header.id, cluster);
    return journal;
  }

  async createFork(id: string, original: StoredSession, options: ForkOptions & Placement): Promise<Journal> {
    const fork = new Fork(id, original, options, this.reachAfter(original, options));
    await this.keys.check(fork.setup, fork.changesServer ? undefined : original.folder);
    const { cluster, image } = await this.placeAfter(id, original, options);
    const journal = await fork.write(this.home, image);
    await recordEngine(this.home, journal.header.id, cluster);
    return journal;
  }

  /** Where a replay or a fork runs, and in which image. On a cluster, the one in the settings stands in for ours. */
  private async placeAfter(
    id: string,
    { conversation }: StoredSession,
    asked: Placement,
  ): Promise<Pick<Backend, 'cluster'> & { image?: string }> {
    const { cluster } = await findEngine(this.home, await inheritedEngine(this.home, id, asked));
    const named = asked.image || conversation.run.sandbox?.image;
    const image = named || (cluster && (await loadSettings(this.home)).image);
    requireImage({ cluster }, image);
    return { cluster, image };
  }

  private reachAfter({ conversation }: StoredSession, choice: ReachChoice): SealedReach {
    return changeReach(this.home, conversation.run.sandbox ?? { network: false }, choice);
  }
}
