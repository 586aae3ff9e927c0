import { EventEmitter } from 'node:events';
import type { HandCall } from '#shared/app/by-hand';
import { InputError } from '#shared/errors';
import type { Image } from '#shared/log/content';
import type { SessionEvent } from '#shared/log/events';
import { isSample } from '#shared/log/samples';
import { modelOf } from '#shared/models/models';
import { formatHostRule, parseHostRule } from '#shared/network/hosts';
import type { ReachChoice } from '#shared/network/reach';
import { type AttachedFile, loadAttachments } from '../agent/attachments/attachments';
import type { Sandbox } from '../sandbox/sandbox';
import type { Home } from '../store/home';
import { type Command, Inbox } from '../store/inbox';
import { type Header, Journal } from '../store/journal';
import { lockHolder } from '../store/lock';
import { LogReader } from '../store/log-reader';
import { loadSettings } from '../store/settings';
import { KeyedQueue } from './keyed-queue';
import type { Keys } from './keys';
import { type Corrections, correctSandbox } from './session/correction';
import type { NewChild, Registry } from './session/family';
import type { ForkOptions } from './session/fork';
import { HeldSession, type Holder } from './session/held-session';
import { type NewSession, type Placement, SessionMaker } from './session/maker';
import { setupToSend } from './session/no-task';
import { commandReadOnly, whyReadOnly } from './session/read-only';
import { checkReplayCommand, NO_MODEL } from './session/replay';
import type { Supplier } from './session/supplying';
import type { Library } from './stored/library';
import { StoredSession } from './stored/stored-session';

const NO_DESKTOP = 'This session has no desktop. Continue it to start one.';
const NO_HOST_LIST =
  'This session was not started with --allow, so it has no list of hosts to add to. Fork it with --allow HOST.';
const STARTS_A_RUN: Command['type'][] = ['send', 'resume', 'step', 'summarise', 'judge'];

function refuseSample(id: string): void {
  if (isSample(id))
    throw new InputError('A sample is a recording. Fork it, or start a new session, to run a task.');
}

type Extras = Pick<Holder, 'borrowed' | 'recorded'>;

/** Holds this process's sessions, and gets commands to a session in whichever process it runs. */
export class Sessions
  extends EventEmitter<{
    change: [];
    activity: [session: string];
    event: [journal: Journal, event: SessionEvent];
  }>
  implements Registry<HeldSession>
{
  private readonly held = new Map<string, HeldSession>();
  /** Keeps each session's commands in order. */
  private readonly deliveries = new KeyedQueue();
  private readonly maker: SessionMaker;
  private isClosed = false;

  constructor(
    private readonly home: Home,
    private readonly library: Library,
    private readonly keys: Keys,
  ) {
    super();
    this.maker = new SessionMaker(home, keys);
    this.setMaxListeners(0);
  }

  find(id: string): HeldSession | undefined {
    return this.held.get(id);
  }

  sandboxOf(id: string): Sandbox {
    const sandbox = this.held.get(id)?.sandbox;
    if (!sandbox) throw new InputError(NO_DESKTOP);
    return sandbox;
  }

  supplierOf(id: string): Supplier {
    const supplier = this.held.get(id)?.supplier;
    if (!supplier) throw new InputError(NO_DESKTOP);
    return supplier;
  }

  async start(wanted: NewSession): Promise<HeldSession> {
    return this.launch(await this.maker.create(wanted));
  }

  async startChild(parent: Journal, child: NewChild): Promise<HeldSession> {
    const journal = await this.maker.createChild(parent, child);
    parent.append({ type: 'agent_spawned', agent: journal.header.id });
    return this.launch(journal, { borrowed: child.borrowed });
  }

  /** Repeats a session's actions in a new desktop. It needs no key. */
  async replay(id: string, choice: ReachChoice & Placement = {}): Promise<HeldSession> {
    const recorded = await StoredSession.read(this.library.folderOf(id), {});
    return this.launch(await this.maker.createReplay(id, recorded, choice), { recorded });
  }

  /** Goes on from just before a turn's request, in a desktop that is rebuilt first. The original is only read. */
  async fork(id: string, options: ForkOptions & Placement): Promise<HeldSession> {
    const { models } = await loadSettings(this.home);
    const original = await StoredSession.read(this.library.folderOf(id), models);
    return this.launch(await this.maker.createFork(id, original, options));
  }

  /** Adds a host to those that a session may reach, wherever it runs, and gives the host's spelling. */
  async allow(id: string, input: string): Promise<string> {
    const host = formatHostRule(parseHostRule(input));
    const { conversation } =
      this.held.get(id)?.journal ?? (await StoredSession.read(this.library.folderOf(id), {}));
    if (!conversation.run.sandbox?.allow) throw new InputError(NO_HOST_LIST);
    await this.command(id, { type: 'allow', host });
    return host;
  }

  /** Holds a session in order to run it here. */
  async claim(id: string, corrections?: Corrections): Promise<HeldSession> {
    refuseSample(id);
    await this.refuseModelless(id);
    const { conversation } = await StoredSession.read(this.library.folderOf(id), {});
    await this.keys.check(await setupToSend(conversation, this.home), this.library.folderOf(id));
    const settings = await loadSettings(this.home);
    const session = await this.acquire(id);
    if (!session) {
      const holder = await lockHolder(this.library.folderOf(id));
      throw new Error(`Process ${holder} is running this session. \`afterimage send\` can message it.`);
    }
    try {
      correctSandbox(session.journal, settings, corrections);
      return session;
    } catch (error) {
      await session.close();
      throw error;
    }
  }

  /** Scales images for a session's model, and puts them in its folder for a message to name. Anyone may hold it. */
  async storeAttachments(id: string, files: AttachedFile[]): Promise<Image[]> {
    if (files.length === 0) return [];
    refuseSample(id);
    await this.refuseModelless(id);
    const folder = this.library.folderOf(id);
    const { conversation } = this.held.get(id)?.journal ?? (await StoredSession.read(folder, {}));
    const setup = await setupToSend(conversation, this.home);
    const { imageTier } = modelOf(setup, (await loadSettings(this.home)).models);
    const { images, saveIn } = await loadAttachments(files, imageTier);
    await saveIn(folder);
    return images;
  }

  /** For a process that is about to exit, and so must not end up running the session itself. */
  async sendToOtherProcess(id: string, words: string, files: AttachedFile[] = []): Promise<void> {
    await this.refuseModelless(id);
    if (!(await lockHolder(this.library.folderOf(id)))) {
      throw new Error(`This session is not running. Continue it with: afterimage resume ${id} MESSAGE`);
    }
    const images = await this.storeAttachments(id, files);
    await new Inbox(this.library.folderOf(id)).send({ type: 'send', text: words, images }, () => {
      throw new Error(`The session ended first. The message waits for: afterimage resume ${id}`);
    });
  }

  /** Adds a message and starts no run. A session that is held here has it before this returns. */
  async tell(id: string, from: 'app' | 'agent', words: string): Promise<void> {
    const command = { type: 'tell', from, text: words } as const;
    const held = this.held.get(id);
    if (held) held.handle(command);
    else await this.command(id, command);
  }

  callByHand(id: string, call: HandCall): void {
    const session = this.held.get(id);
    if (!session || session.closing || !(session.sandbox || session.isRunning))
      throw new InputError(NO_DESKTOP);
    session.callByHand(call);
  }

  /** Resolves once the session has taken the command. */
  command(id: string, command: Command, corrections?: Corrections): Promise<void> {
    return this.deliveries.run(id, () => this.deliver(id, command, corrections));
  }

  async closeAll(): Promise<void> {
    this.isClosed = true;
    const results = await Promise.allSettled([...this.held.values()].map((session) => session.close()));
    const failure = results.find((result) => result.status === 'rejected');
    if (failure) throw failure.reason;
  }

  private async headerOf(id: string): Promise<Header> {
    const held = this.held.get(id);
    if (held) return held.journal.header;
    const reader = new LogReader(this.library.folderOf(id));
    await reader.checkHeader();
    return reader.header;
  }

  /** No model of ours is behind another agent's session, or behind a replay. */
  private async refuseModelless(id: string): Promise<void> {
    const header = await this.headerOf(id);
    const refusal = header.replay ? NO_MODEL : whyReadOnly(header);
    if (refusal) throw new InputError(refusal);
  }

  private async deliver(id: string, command: Command, corrections?: Corrections): Promise<void> {
    refuseSample(id);
    const header = await this.headerOf(id);
    if (header.replay) checkReplayCommand(command);
    const refusal = whyReadOnly(header);
    if (refusal) {
      await commandReadOnly(this.library.folderOf(id), header, command, refusal);
      this.emit('change');
      return;
    }
    // A run that is going on is steered even while the settings cannot be read.
    const startsRun = STARTS_A_RUN.includes(command.type);
    const settings = startsRun && !this.held.get(id)?.isRunning ? await loadSettings(this.home) : undefined;
    const session = await this.acquire(id);
    if (!session) {
      const inbox = new Inbox(this.library.folderOf(id));
      return inbox.send(command, async () => (await this.acquire(id))?.closeIfUnused());
    }
    try {
      if (startsRun) await this.checkCanRun(session, command);
      if (settings && !session.isRunning) correctSandbox(session.journal, settings, corrections);
      session.handle(command);
    } finally {
      session.closeIfUnused();
    }
    await session.closing;
  }

  private async checkCanRun({ journal, isRunning }: HeldSession, { type }: Command): Promise<void> {
    const { header, conversation } = journal;
    if (conversation.run.awaitsTask && type !== 'send') return;
    if (!header.replay) this.keys.claude(await setupToSend(conversation, this.home));
    else if (!isRunning) throw new InputError(NO_MODEL);
  }

  /** Undefined while another process holds the session. */
  private async acquire(id: string): Promise<HeldSession | undefined> {
    const held = this.held.get(id);
    if (held && !held.closing) return held;
    await held?.closing?.catch(() => {});
    const journal = await Journal.open(this.library.folderOf(id));
    if (!journal) return undefined;
    const session = this.hold(id, journal);
    await session.readInbox();
    return session.closing ? this.acquire(id) : session;
  }

  private launch(journal: Journal, extras?: Extras): HeldSession {
    const session = this.hold(journal.header.id, journal, extras);
    // The app may have quit while the session's files were being copied. Continue starts it later.
    if (this.isClosed) session.handle({ type: 'close' });
    else session.start();
    return session;
  }

  private hold(id: string, journal: Journal, extras: Extras = {}): HeldSession {
    const session = new HeldSession(journal, {
      home: this.home,
      keys: this.keys,
      sessions: this,
      ...extras,
      onActivity: () => this.emit('activity', id),
      onClosed: () => {
        this.held.delete(id);
        this.emit('change');
      },
    });
    journal.onEvent((event) => {
      this.emit('event', journal, event);
      this.emit('change');
    });
    this.held.set(id, session);
    return session;
  }
}
