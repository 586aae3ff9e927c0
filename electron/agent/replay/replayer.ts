import { isAttachment, type Part, type ToolCall, text, textOf } from '#shared/log/content';
import type { Conversation } from '#shared/log/conversation';
import type { Draft, EventOf } from '#shared/log/events';
import { NO_TASK_YET } from '#shared/log/fixed-texts';
import { sameBudget } from '#shared/log/options';
import type { Step, Turn } from '#shared/log/transcript';
import { NO_USAGE } from '#shared/models/cost';
import { describeGap, type Gap, gapsIn } from '#shared/replay/gaps';
import type { RecordedScreen } from '#shared/replay/rebuild';
import { planReplay, screenshotAfter } from '#shared/replay/steps';
import { type Chore, choresByStep } from '#shared/replay/timeline';
import { describeCall } from '#shared/tools/calls';
import type { ImageStore } from '../../store/content/images';
import type { SupplyStore } from '../../store/content/supplies';
import { useTool } from '../calls';
import { storePicture, toParts } from '../pictures';
import { type Ending, toolContext, type Workplace } from '../run';
import { ToolError, type ToolOutput } from '../tools/tool';
import { logUnsentRequest } from '../turn';
import { repeatChore } from './chores';
import { LiveScreen } from './live-screen';

const NOT_REPEATED = 'Not repeated in this replay.';
const DECLINED = 'Not repeated: you declined it.';

export interface Recorded {
  conversation: Conversation;
  images: ImageStore;
  supplies: SupplyStore;
}

/** Plays the model's part from a recording. Its log reads like a run's, but no request leaves the process. */
export class Replayer {
  private readonly repeated: Set<Step>;
  private readonly gaps: Gap[];
  private readonly chores: Map<Step | undefined, Chore[]>;
  private readonly liveScreen: LiveScreen;

  constructor(
    private readonly recorded: Recorded,
    private readonly place: Workplace,
  ) {
    this.repeated = new Set(planReplay(recorded.conversation).steps);
    this.gaps = gapsIn(recorded.conversation);
    this.chores = choresByStep(recorded.conversation);
    this.liveScreen = new LiveScreen(recorded.images, place);
  }

  /** Stop makes it throw. */
  async run(): Promise<Ending> {
    const { gate, signal } = this.place;
    this.tellGaps(0);
    await this.repeatChores();
    for (const turn of this.recorded.conversation.turns) {
      await gate.beforeTurn(signal);
      await this.copyExchange(turn);
      for (const step of turn.steps) {
        await this.repeat(step, turn);
        await this.repeatChores(step);
      }
      this.tellGaps(turn.number);
    }
    return { outcome: 'finished' };
  }

  private append(draft: Draft): void {
    this.place.journal.append(draft);
  }

  private warn(words: string): void {
    this.append({ type: 'notice', level: 'warning', text: words });
  }

  private tellGaps(turn: number): void {
    for (const gap of this.gaps) if (gap.turn === turn) this.warn(describeGap(gap));
  }

  /** Every turn is copied, even one with no reply, so that turn numbers are the recording's. */
  private async copyExchange({ number, envelope, messages, request, reply }: Turn): Promise<void> {
    const before = this.recorded.conversation.turns[number - 2];
    const { lateTask } = this.recorded.conversation;
    if (lateTask && !request?.byHand && !this.place.journal.conversation.lateTask)
      this.append({ type: 'task_given', task: lateTask.task });
    if (before && before.envelope !== envelope) this.append(envelope.setup);
    for (const remark of before?.remarks ?? [])
      if (remark.type === 'summarised') this.append({ type: 'summarised', text: remark.text });
    for (const message of messages) await this.copyMessage(message);
    // After the messages, since an attachment that came pinned may have been unpinned before it was sent.
    const budget = request && {
      ...request.budget,
      pins: request.budget.pins?.map((pin) => this.pinHere(pin)),
    };
    if (budget && !sameBudget(budget, this.place.journal.conversation.budget))
      this.append({ type: 'budget', budget });
    await logUnsentRequest(this.place, { byHand: request?.byHand });
    if (!reply) return this.append({ type: 'request_failed', reason: 'The recording has none.' });
    const { content, stopReason, discarded } = reply;
    this.append({ type: 'reply', content, stopReason, discarded, usage: NO_USAGE });
  }

  /** But for attachments, the app's own messages and all pictures are about another desktop. */
  private async copyMessage({ from, parts }: EventOf<'message'>): Promise<void> {
    const attached = parts.filter(isAttachment);
    const words = textOf(parts);
    for (const { ref } of attached) await this.place.journal.images.copyFrom(this.recorded.images, ref);
    if (attached.length > 0 || (from === 'app' ? words === NO_TASK_YET : words))
      this.append({ type: 'message', from, parts: [...attached, text(words)] });
  }

  /** An attachment's number is lower here if the recording has pictures that a replay leaves out. */
  private pinHere(pin: number): number {
    const pinsOfAttachments = (conversation: Conversation): number[] =>
      conversation.history.images.flatMap(({ number, image }) =>
        isAttachment(image) ? conversation.pinFor(number) : [],
      );
    const place = pinsOfAttachments(this.recorded.conversation).indexOf(pin);
    return pinsOfAttachments(this.place.journal.conversation)[place] ?? pin;
  }

  private answer({ id }: ToolCall, parts: Part[], isError: boolean): void {
    this.append({ type: 'result', call: id, parts, isError });
  }

  private async repeat(step: Step, turn: Turn): Promise<void> {
    const { journal, gate, signal } = this.place;
    const { call } = step;
    const failedThen = step.result?.isError ?? true;
    if (!this.repeated.has(step)) return this.answer(call, [text(NOT_REPEATED)], failedThen);
    if (!(await gate.beforeAction(call, signal))) return this.answer(call, [text(DECLINED)], true);

    this.append({ type: 'action', call: call.id });
    let output: ToolOutput;
    try {
      output = await useTool(call, toolContext(this.place));
    } catch (error) {
      if (signal.aborted || !(error instanceof ToolError)) throw error;
      this.answer(call, [text(error.message)], true);
      if (!failedThen) this.warn(`“${describeCall(call)}” failed here, but worked in the recording.`);
      return;
    }
    const recorded = screenshotAfter(step)?.ref;
    if (recorded) await this.answerAndCompare(call, output, { ref: recorded, turn });
    else this.answer(call, await toParts(journal, output), false);
    if (failedThen) this.warn(`“${describeCall(call)}” worked here, but failed in the recording.`);
  }

  private async answerAndCompare(call: ToolCall, output: ToolOutput, screen: RecordedScreen): Promise<void> {
    const { journal } = this.place;
    const words = output.text ? [text(output.text)] : [];
    const first = output.picture?.frame ?? (await this.liveScreen.look());
    const comparison = await this.liveScreen.compare(screen, first);
    const screenshot = await storePicture(journal, { kind: 'screenshot', frame: comparison?.frame ?? first });
    const regions = comparison?.regions ?? [];
    // The replay gets its own copy, so that the recording can be deleted.
    if (regions.length > 0) await journal.images.copyFrom(this.recorded.images, screen.ref);
    this.answer(call, [...words, screenshot], false);
    if (!comparison) return;
    const difference =
      regions.length > 0 ? { recorded: screen.ref, replayed: screenshot.ref, regions } : undefined;
    this.append({ type: 'compared', call: call.id, difference, excused: comparison.excused });
  }

  /** Each is logged too, so that the replay can be replayed. */
  private async repeatChores(after?: Step): Promise<void> {
    const { journal, gate, signal } = this.place;
    for (const chore of this.chores.get(after) ?? []) {
      await gate.whileHeld(signal);
      if ('id' in chore) await journal.supplies.copyFrom(this.recorded.supplies, chore.id);
      this.append(chore);
      const problem = await repeatChore(chore, this.place);
      if (problem) this.warn(problem);
    }
  }
}
