import { text } from '#shared/content';
import { NEW_DESKTOP_NOTE } from '../agent/prompts';
import { Sandbox } from '../sandbox/sandbox';
import type { Journal } from '../store/journal';
import { findEngine } from './desktops';
import { type OnActivity, prepareImage } from './sandbox-image';

/** One session's container: gets it when a run needs it, and keeps the log told. */
export class SessionDesktop {
  sandbox?: Sandbox;

  constructor(
    private readonly journal: Journal,
    /** Called when the desktop goes away by itself. */
    private readonly onLost: () => void,
  ) {}

  async open(onActivity: OnActivity, signal: AbortSignal): Promise<Sandbox> {
    if (this.sandbox) return this.sandbox;
    const { journal } = this;
    const { id, sandbox: options } = journal.header;
    const engine = await findEngine();
    const image = await prepareImage(engine, options, onActivity, signal);
    onActivity({ kind: 'starting' });
    this.sandbox = await Sandbox.start(engine, { ...options, image, session: id }, signal);
    if (journal.conversation.container) {
      journal.append({ type: 'message', from: 'app', parts: [text(NEW_DESKTOP_NOTE)] });
    }
    journal.append({ type: 'desktop_opened', container: this.sandbox.id });
    return this.sandbox;
  }

  /** Leaves the container running for its user. */
  async keep(): Promise<void> {
    this.sandbox?.detach();
  }

  async remove(): Promise<void> {
    const { sandbox } = this;
    if (!sandbox) return;
    this.sandbox = undefined;
    await sandbox.remove();
    this.journal.append({ type: 'desktop_closed' });
  }
}
