import { setFlagsFromString } from 'node:v8';
import type { Activity } from '#shared/app/contract';
import type { Json } from '#shared/budget/json';
import { messageOf } from '#shared/errors';
import { type Model, modelOf } from '#shared/models/models';
import type { ToolName } from '#shared/tools/calls';
import type { Allowance } from '../../agent/allowance';
import { callByHand } from '../../agent/by-hand';
import type { Gate } from '../../agent/gate';
import { judgeAgain } from '../../agent/judge';
import { runAgent } from '../../agent/loop';
import { rebuildDesktop } from '../../agent/replay/rebuilder';
import { type Recorded, Replayer } from '../../agent/replay/replayer';
import { type Ending, Halt, type Workplace } from '../../agent/run';
import { readyDesktop } from '../../agent/start';
import type { Family } from '../../agent/tools/tool';
import type { Claude } from '../../claude/claude';
import { ImageCheckFailed, SandboxError } from '../../sandbox/errors';
import type { Home } from '../../store/home';
import type { Journal } from '../../store/journal';
import { ProfileStore } from '../../store/profiles';
import { loadSettings } from '../../store/settings';
import type { Keys } from '../keys';
import type { SessionDesktop } from './desktop';
import { announceRestart, hasGivenReply } from './fork';
import { setupToSend } from './no-task';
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

  /** Plays the recording, opens a desktop that has no task, or else asks the model until it is done. */
  async carryOn(run: RunControls): Promise<Ending> {
    limitHeapGrowth();
    const { recorded } = this.provisions;
    if (recorded) return new Replayer(recorded, await this.openWorkplace(run)).run();
    const { conversation } = this.journal;
    if (conversation.run.awaitsTask) return this.openForPerson(run);
    if (conversation.run.isTaskNew)
      this.journal.append(await setupToSend(conversation, this.provisions.home));
    const claude = await this.findClaude();
    const { isRebuildDue } = conversation.run;
    if (isRebuildDue) announceRestart(this.journal);
    const workplace = await this.openWorkplace(run);
    if (isRebuildDue) await rebuildDesktop(workplace, this.report);
    const startsFromReply = isRebuildDue && hasGivenReply(this.journal);
    const allowance = run.openAllowance(this.session.family.parent?.allowance);
    return runAgent({ ...workplace, claude, allowance, startsFromReply, onActivity: this.report });
  }

  async call(run: RunControls, tool: ToolName, input: Json): Promise<Ending> {
    return callByHand(await this.openWorkplace(run), tool, input);
  }

  async judge(run: RunControls): Promise<Ending> {
    const { journal, report } = this;
    const waiting = journal.conversation.next.messages.length;
    const ending = await judgeAgain({
      journal,
      claude: await this.findClaude(),
      model: await this.findModel(),
      allowance: run.openAllowance(),
      signal: run.signal,
      onActivity: report,
    });
    // The user may have written while the judge was out.
    const wasWrittenTo = journal.conversation.next.messages.length > waiting;
    return wasWrittenTo && !run.stoppedAs ? this.carryOn(run) : ending;
  }

  private async openForPerson(run: RunControls): Promise<Ending> {
    const { gate } = await this.openWorkplace(run);
    if (!gate.isTakenOver) gate.takeOver({ interrupts: false });
    return { outcome: 'finished' };
  }

  private async findClaude(): Promise<Claude> {
    const { keys } = this.provisions;
    const { conversation, folder } = this.journal;
    await keys.bind(conversation.next.envelope.setup, folder);
    return keys.claude(conversation.next.envelope.setup, folder);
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
    const family = conversation.run.rules.agents ? this.session.family : undefined;
    const profiles = new ProfileStore(this.provisions.home);
    const place = { journal, sandbox, model, gate, profiles, family, signal };
    await readyDesktop(place, this.report);
    this.report(null);
    return place;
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
