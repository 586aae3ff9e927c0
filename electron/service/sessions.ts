import { EventEmitter } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { Budget } from '#shared/budget';
import { text } from '#shared/content';
import { SAMPLE_SESSION } from '#shared/contract';
import { InputError } from '#shared/errors';
import type { Settings } from '#shared/settings';
import { createSetup } from '../agent/setup';
import type { Sandbox } from '../sandbox/sandbox';
import type { Home } from '../store/home';
import { type Command, Inbox } from '../store/inbox';
import { Journal } from '../store/journal';
import { lockHolder } from '../store/lock';
import { loadSettings } from '../store/settings';
import { findEngine } from './desktops';
import { HeldSession } from './held-session';
import type { Keys } from './keys';
import type { Library } from './library';

const DELIVERY_POLL_MS = 50;
const DELIVERY_TIMEOUT_MS = 10_000;

export interface NewSession {
  task: string;
  settings: Partial<Settings>;
  scripted?: boolean;
}

/** Starts sessions, and gets commands to them in whichever process they run. */
export class Sessions extends EventEmitter<{ change: []; activity: [session: string] }> {
  private readonly held = new Map<string, HeldSession>();
  /** The last command for each session. The next waits for it, which keeps them in order. */
  private readonly deliveries = new Map<string, Promise<unknown>>();

  constructor(
    private readonly home: Home,
    private readonly library: Library,
    private readonly keys: Keys,
  ) {
    super();
    this.setMaxListeners(0);
  }

  find(id: string): HeldSession | undefined {
    return this.held.get(id);
  }

  sandboxOf(id: string): Sandbox {
    const sandbox = this.held.get(id)?.sandbox;
    if (!sandbox) throw new InputError('This session has no desktop. Continue it to start one.');
    return sandbox;
  }

  async start({ task, settings: chosen, scripted }: NewSession): Promise<HeldSession> {
    const settings = await loadSettings(this.home, chosen);
    const setup = createSetup(settings);
    // Both throw, which is better than leaving a session that never had a chance.
    this.keys.claude();
    await findEngine(this.home);
    const { image, requires, size, network } = settings;
    const sandbox = { image: image || undefined, requires, size, network };
    const journal = await Journal.create(this.home.sessions, { task, sandbox, scripted }, [
      setup,
      { type: 'budget', budget: Budget.parse(settings) },
      { type: 'message', from: 'user', parts: [text(task)] },
    ]);
    const session = this.hold(journal.header.id, journal, chosen);
    session.handle({ type: 'resume' });
    return session;
  }

  /** Resolves once the session has taken the command. */
  command(id: string, command: Command): Promise<void> {
    const previous = this.deliveries.get(id) ?? Promise.resolve();
    const delivery = previous.then(() => this.deliver(id, command));
    this.deliveries.set(
      id,
      delivery.catch(() => {}),
    );
    return delivery;
  }

  async closeAll(): Promise<void> {
    const results = await Promise.allSettled([...this.held.values()].map((session) => session.close()));
    const failure = results.find((result) => result.status === 'rejected');
    if (failure) throw failure.reason;
  }

  private async deliver(id: string, command: Command): Promise<void> {
    if (id === SAMPLE_SESSION)
      throw new InputError('The sample is a recording. Start a new session to run a task.');
    const session = await this.acquire(id);
    if (!session) return this.post(id, command);
    try {
      if (command.type === 'send' || command.type === 'resume') this.keys.claude();
      session.handle(command);
    } finally {
      session.closeIfUnused();
    }
    await session.closing;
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

  private async post(id: string, command: Command): Promise<void> {
    const folder = this.library.folderOf(id);
    const inbox = new Inbox(folder);
    const letter = await inbox.post(command);
    const deadline = Date.now() + DELIVERY_TIMEOUT_MS;
    while ((await inbox.letters()).includes(letter)) {
      if (Date.now() > deadline) {
        throw new Error(
          `Process ${await lockHolder(folder)} holds this session and does not answer. The command waits in its inbox. If that process is not Afterimage, delete the "lock" folder in ${folder}.`,
        );
      }
      await sleep(DELIVERY_POLL_MS);
      // The holder may have gone without reading it.
      (await this.acquire(id))?.closeIfUnused();
    }
  }

  private hold(id: string, journal: Journal, chosen?: Partial<Settings>): HeldSession {
    const session = new HeldSession(journal, {
      home: this.home,
      keys: this.keys,
      loadSettings: () => loadSettings(this.home, chosen),
      onActivity: () => this.emit('activity', id),
      onClosed: () => {
        this.held.delete(id);
        this.emit('change');
      },
    });
    journal.onEvent(() => this.emit('change'));
    this.held.set(id, session);
    return session;
  }
}
