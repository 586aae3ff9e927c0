import type { ReplyBlock, ToolCall } from './content';
import type { Envelope } from './envelope';
import type { EventOf, SessionEvent, Verdict } from './events';
import type { Extent } from './history';
import { isSendable, isThinking } from './wire';

export interface Step {
  call: ToolCall;
  started: boolean;
  result?: EventOf<'result'>;
  /** In a replay, how the result's screenshot compares with the recorded one. */
  comparison?: EventOf<'compared'>;
}

/** Something that the person at the window should know. Only a summary also reaches the model. */
export type Remark = EventOf<
  | 'notice'
  | 'image_checked'
  | 'image_lost'
  | 'host_blocked'
  | 'run_ended'
  | 'verdict'
  | 'check_started'
  | 'checked'
  | 'agent_spawned'
  | 'budget'
  | 'forked'
  | 'summarised'
>;

/** What a task's check has made of a run. */
export interface CheckState {
  check?: Verdict;
  /** The check began and has given no result: it is running, or its process ended first. */
  awaitsCheck?: boolean;
}

/** For the run that `end` ended. */
export function checkAfter(end: Remark, remarks: Remark[]): CheckState {
  let awaitsCheck = false;
  for (const remark of remarks.slice(remarks.indexOf(end) + 1)) {
    if (remark.type === 'run_ended') break;
    if (remark.type === 'checked') return { check: remark.verdict };
    awaitsCheck ||= remark.type === 'check_started';
  }
  return { awaitsCheck };
}

/** One request to the model, and what came of it. */
export interface Turn {
  /** Counts from 1. */
  number: number;
  envelope: Envelope;
  /** The request holds the history from `start`, which a summary or a fresh prompt moves, up to `extent`. */
  start: Extent;
  /** Whether it was a fresh prompt that moved it. */
  isFresh?: boolean;
  extent: Extent;
  /** The messages that reached the model with this request. */
  messages: EventOf<'message'>[];
  /** Absent on the next turn, which has not been sent. */
  request?: EventOf<'request'>;
  reply?: EventOf<'reply'>;
  /** Why there is no reply. */
  failure?: string;
  steps: Step[];
  /** From this request up to the following one. */
  remarks: Remark[];
  /** How many of them came before the reply, when a run ended on this request and a later one sent it again. */
  earlyRemarks?: number;
}

/** Whether a person typed the turn's call, so that its request never went out. */
export function isByHand({ request }: Turn): boolean {
  return request?.byHand === true;
}

/** Whether a turn is itself another agent's fresh prompt, and does not go on from one. */
export function startsAfresh(turns: readonly Turn[], turn: Turn | undefined): boolean {
  if (!turn?.request?.foreign) return false;
  return turn.isFresh === true && turn.start.blocks !== turns[turn.number - 2]?.start.blocks;
}

/** How many images belong to earlier prompts. A fresh prompt never had them, so it has not elided them. */
export function imagesLeftBehind({ isFresh, start }: Pick<Turn, 'isFresh' | 'start'>): number {
  return isFresh ? start.images : 0;
}

/** How many images a turn has to choose from, or had before a summary. */
export function imageCount(turn: Turn): number {
  return turn.extent.images - imagesLeftBehind(turn);
}

/** The blocks of a reply that later requests repeat, and whose calls are run. */
export function echoOf({ content, discarded }: EventOf<'reply'>): ReplyBlock[] {
  const blocks = content.filter(isSendable);
  // The API refuses an assistant message that is empty or ends at its thinking.
  return discarded || blocks.every(isThinking) ? [] : blocks;
}

/** What happened, turn by turn, as a person reads it. */
export class Transcript {
  readonly turns: Turn[] = [];
  /** Remarks from before the first request. */
  readonly prologue: Remark[] = [];
  /** The messages that no request has taken yet. */
  waiting: EventOf<'message'>[] = [];
  /** Whether a fresh prompt has followed the last turn, whose calls then get no result. */
  private isLeftBehind = false;

  /** Calls of the last reply that have no result yet. */
  get openSteps(): Step[] {
    if (this.isLeftBehind) return [];
    return this.turns.at(-1)?.steps.filter((step) => !step.result) ?? [];
  }

  openStep(id: string): Step | undefined {
    return this.turns.at(-1)?.steps.find(({ call, result }) => call.id === id && !result);
  }

  begin(turn: Turn): void {
    this.turns.push(turn);
    this.waiting = [];
    this.isLeftBehind = false;
  }

  apply(event: SessionEvent): void {
    const turn = 'turn' in event && event.turn ? this.turns[event.turn - 1] : this.turns.at(-1);
    switch (event.type) {
      case 'fresh_prompt':
        this.isLeftBehind = true;
        break;
      case 'task_given':
        this.waiting = [];
        break;
      case 'message':
        this.waiting.push(event);
        break;
      case 'reply':
        if (turn) takeReply(turn, event);
        break;
      case 'request_failed':
        if (turn) turn.failure = event.reason;
        break;
      case 'action':
      case 'result': {
        const step = this.openStep(event.call);
        if (step && event.type === 'result') step.result = event;
        else if (step) step.started = true;
        break;
      }
      case 'compared': {
        const step = turn?.steps.find(({ call }) => call.id === event.call);
        if (step) step.comparison = event;
        break;
      }
      case 'budget':
        if (event.reason) this.remark(event);
        break;
      case 'notice':
      case 'image_checked':
      case 'image_lost':
      case 'host_blocked':
      case 'run_ended':
      case 'verdict':
      case 'check_started':
      case 'checked':
      case 'agent_spawned':
      case 'forked':
      case 'summarised':
        this.remark(event);
        break;
    }
  }

  private remark(remark: Remark): void {
    (this.turns.at(-1)?.remarks ?? this.prologue).push(remark);
  }
}

function takeReply(turn: Turn, reply: EventOf<'reply'>): void {
  turn.reply = reply;
  turn.failure = undefined;
  if (turn.remarks.some(({ type }) => type === 'run_ended')) turn.earlyRemarks = turn.remarks.length;
  const echo = echoOf(reply);
  if (echo.length === 0) return;
  turn.steps = echo.filter((block) => block.type === 'tool_use').map((call) => ({ call, started: false }));
}
