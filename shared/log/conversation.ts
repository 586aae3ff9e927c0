import { InputError } from '../errors';
import { tokenRules } from '../models/tokens';
import { isAttachment, type Part, text, withCaptions, withChanges } from './content';
import { type Envelope, weighSetup } from './envelope';
import type { EventOf, SessionEvent } from './events';
import { type Extent, History } from './history';
import type { Budget } from './options';
import { RunState } from './run-state';
import { echoOf, imagesLeftBehind, type Step, Transcript, type Turn } from './transcript';
import { imagesIn, isSendable, isThinking, type ToolResult, toolResult } from './wire';

/**
 * A log, folded three ways: the `history` that the model is sent, the `transcript` that a person
 * reads, and the state of the `run`. It holds references to images, never their pixels.
 */
export class Conversation {
  readonly events: SessionEvent[] = [];
  readonly history = new History();
  readonly transcript = new Transcript();
  readonly run = new RunState();
  header?: EventOf<'session'>;
  /** Whether screenshots so far came with what changed, without it, or both. */
  readonly diffsUsed = new Set<boolean>();

  /** A task that came after its desktop was opened, and where in the history the model's part starts. */
  lateTask?: { task: string; start: Extent };

  private envelope?: Envelope;

  /** `diffs` overrules the log on whether screenshots come with what changed. */
  constructor(
    events: Iterable<SessionEvent> = [],
    private readonly diffs?: boolean,
  ) {
    for (const event of events) this.apply(event);
  }

  /** Empty while a desktop has none. */
  get task(): string {
    return this.header?.task || (this.lateTask?.task ?? '');
  }

  get turns(): Turn[] {
    return this.transcript.turns;
  }

  get openSteps(): Step[] {
    return this.transcript.openSteps;
  }

  get budget(): Budget {
    return this.run.budget;
  }

  /** The request that would be sent now. */
  get next(): Turn {
    if (!this.envelope)
      throw new InputError('The log has no valid "setup" event, so no request can be built from it.');
    return {
      number: this.turns.length + 1,
      envelope: this.envelope,
      start: this.history.start,
      isFresh: this.history.isFresh,
      extent: this.history.extent,
      messages: this.transcript.waiting,
      steps: [],
      remarks: [],
    };
  }

  apply(event: SessionEvent): void {
    this.events.push(event);
    const isReply = event.type === 'reply' && event.turn === undefined;
    if (event.type === 'request' || isReply || event.type === 'summarised') this.answerOpenSteps(event.at);
    this.fold(event);
  }

  /** Only a damaged log goes on past an unanswered call. Left open, it would spoil every later request. */
  private answerOpenSteps(at: number): void {
    for (const { call } of this.openSteps)
      this.fold({ type: 'result', at, call: call.id, parts: [text('The result was lost.')], isError: true });
  }

  private fold(event: SessionEvent): void {
    this.extendPrompt(event);
    // That a desktop has opened, or a call by hand has returned, needs no remark.
    const isPlain = this.run.awaitsTask && event.type === 'run_ended' && event.outcome === 'finished';
    if (!isPlain) this.transcript.apply(event);
    this.run.apply(event);
  }

  /** Pins count from the start of a fresh prompt, or of a late task. */
  pinFor(image: number): number {
    return image - imagesLeftBehind(this.history);
  }

  private addMessage(parts: Part[]): void {
    const { history, run } = this;
    const before = history.images.length;
    history.addWaiting(withCaptions(parts).filter(isSendable));
    const pinned = history.images.slice(before).filter(({ image }) => image.pinned);
    if (pinned.length > 0)
      run.changePins((pins) => [...pins, ...pinned.map(({ number }) => this.pinFor(number))]);
  }

  /** A result goes ahead of the messages that wait, so the pins on their attachments move along. */
  private addResult(result: ToolResult): void {
    const moved = this.history.waitingImages.flatMap(({ number, image }) =>
      isAttachment(image) ? this.pinFor(number) : [],
    );
    this.history.addResult(result);
    const places = moved.length > 0 ? imagesIn(result).length : 0;
    if (places > 0)
      this.run.changePins((pins) => pins.map((pin) => (moved.includes(pin) ? pin + places : pin)));
  }

  private extendPrompt(event: SessionEvent): void {
    const { history, transcript } = this;
    switch (event.type) {
      case 'session':
        this.header ??= event;
        break;
      case 'setup':
        this.envelope = weighSetup(event);
        break;
      case 'message':
        this.addMessage(event.parts);
        break;
      case 'request':
        transcript.begin({ ...this.next, request: event });
        history.endTurn();
        break;
      case 'reply':
        if (this.turns.length > 0 && event.turn === undefined)
          history.addReply(
            echoOf(event).filter((block) => !(this.envelope?.setup.plainTools && isThinking(block))),
            event.usage.thinking,
            tokenRules(this.next.envelope.setup.model).tokenizer,
          );
        break;
      case 'result': {
        const step = transcript.openStep(event.call);
        if (!step) break;
        const diff = this.diffs ?? this.budget.diff;
        this.diffsUsed.add(diff);
        this.addResult(toolResult(step.call, diff ? withChanges(event.parts) : event.parts, event.isError));
        break;
      }
      case 'image_lost':
        history.lose(event.id, { since: this.turns.length + 1, reason: event.reason });
        break;
      case 'fresh_prompt':
        history.startAfresh();
        break;
      case 'task_given':
        history.startAfresh();
        this.lateTask = { task: event.task, start: history.start };
        break;
      case 'summarised':
        // One block, so that nothing cached before the summary matches past the system prompt.
        history.restartFrom(text(`${this.task}\n\n${event.text}`));
        break;
    }
  }
}
