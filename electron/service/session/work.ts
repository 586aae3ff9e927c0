import { setFlagsFromString } from 'node:v8';
import type { Activity } from '#shared/app/contract';
import { messageOf } from '#shared/errors';
import { type Model, modelOf } from '#shared/models/models';
import type { Allowance } from '../../agent/allowance';
import type { Gate } from '../../agent/gate';
import { judgeAgain } from '../../agent/judge';
import { runAgent } from '../../agent/loop';
import { rebuildDesktop } from '../../agent/replay/rebuilder';
import { type Recorded, Replayer } from '../../agent/replay/replayer';
import { type Ending, Halt, type Workplace } from '../../agent/run';
import type { Family } from '../../agent/tools/tool';
import { ImageCheckFailed, SandboxError } from '../../sandbox/errors';
import type { Sandbox } from '../../sandbox/sandbox';
import { runSetUp } from '../../sandbox/task-commands';
import type { Home } from '../../store/home';
import type { Journal } from '../../store/journal';
import { loadSettings } from '../../store/settings';
import type { Keys } from '../keys';
import type { SessionDesktop } from './desktop';
import { announceRestart, hasGivenReply } from './fork';
import type { RunControls } from './run-controls';

/**
 * Every turn drops megabytes of frames and request bodies that have lived long enough to count as old.
 * By default V8 lets those pile up to several times the live heap, and the allocator keeps the peak.
 */
function limitHeapGrowth(): void {
  setFlagsFromString('--heap-growing-percent=30');
}

/** What a session's runs need beside its log. */
export interface Provisions {
  home: Home;
  keys: Keys;
  /** The commands that ready a new session's desktop before its first request. */
  setUp?: string[];
  /** For a new replay: what plays the model's part. */
  recorded?: Recorded;
}

interface Session {
  journal: Journal;
  gate: Gate;
  family: Family & { parent?: { allowance?: Allowance } };
}

/** What a run does once it has started: it gets the desktop ready, and sets the model or a recording to work. */
export class SessionWork {
  private readonly journal: Journal;

  constructor(
    private readonly session: Session,
    private readonly desktop: SessionDesktop,
    private readonly provisions: Provisions,
    private readonly report: (activity: Activity | null) => void,
  ) {
    this.journal = session.journal;
  }

  /** Plays the recording, or else asks the model until it is done. */
  async carryOn(run: RunControls): Promise<Ending> {
    limitHeapGrowth();
    const { recorded, keys } = this.provisions;
    if (recorded) return new Replayer(recorded, await this.openWorkplace(run)).run();
    const claude = keys.claude(this.journal.conversation.next.envelope.setup);
    const { isRebuildDue } = this.journal.conversation.run;
    if (isRebuildDue) announceRestart(this.journal);
    const workplace = await this.openWorkplace(run);
    if (isRebuildDue) await rebuildDesktop(workplace, this.report);
    const startsFromReply = isRebuildDue && hasGivenReply(this.journal);
    const allowance = run.openAllowance(this.session.family.parent?.allowance);
    return runAgent({ ...workplace, claude, allowance, startsFromReply, onActivity: this.report });
  }

  async judge(run: RunControls): Promise<Ending> {
    const { journal, provisions, report } = this;
    const { envelope, messages } = journal.conversation.next;
    const waiting = messages.length;
    const ending = await judgeAgain({
      journal,
      claude: provisions.keys.claude(envelope.setup),
      model: await this.findModel(),
      allowance: run.openAllowance(),
      signal: run.signal,
      onActivity: report,
    });
    // The user may have written while the judge was out.
    const wasWrittenTo = journal.conversation.next.messages.length > waiting;
    return wasWrittenTo && !run.stoppedAs ? this.carryOn(run) : ending;
  }

  private async findModel(): Promise<Model> {
    const { models } = await loadSettings(this.provisions.home);
    return modelOf(this.journal.conversation.next.envelope.setup, models);
  }

  private async openWorkplace(run: RunControls): Promise<Workplace> {
    const { journal } = this;
    const { gate } = this.session;
    const { conversation } = journal;
    const { signal } = run;
    const model = await this.findModel();
    const sandbox = await this.desktop.open(signal);
    run.isAtWork = true;
    if (conversation.turns.length === 0) await this.setUp(sandbox, signal);
    this.report(null);
    const family = conversation.run.rules.agents ? this.session.family : undefined;
    return { journal, sandbox, model, gate, family, signal };
  }

  private async setUp(sandbox: Sandbox, signal: AbortSignal): Promise<void> {
    for (const [index, command] of (this.provisions.setUp ?? []).entries()) {
      this.journal.append({ type: 'set_up', command });
      const failure = await runSetUp(command, sandbox, signal);
      if (failure) throw new Error(`Set-up command ${index + 1} ${failure}`);
    }
  }

  endingFor(error: unknown, run: RunControls): Ending {
    if (run.stoppedAs) return run.stoppedAs;
    if (error instanceof Halt) return error.ending;
    if (error instanceof ImageCheckFailed)
      this.journal.append({ type: 'image_checked', report: error.report });
    // The next run looks at the desktop afresh, and keeps its files if it can.
    if (error instanceof SandboxError) this.desktop.leave();
    return { outcome: 'failed', reason: messageOf(error), cause: error };
  }
}
