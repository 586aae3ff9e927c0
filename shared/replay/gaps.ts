import { textOf } from '../log/content';
import type { Conversation } from '../log/conversation';
import type { SessionEvent } from '../log/events';
import { FILE_DROPPED } from '../log/fixed-texts';
import { wasCutShort } from './steps';
import { timelineOf } from './timeline';

/** Something that shaped the recorded desktop, and that a replay or a fork cannot repeat. */
export interface Gap {
  /** The turn in or after which it first happened, or 0 for before the first. */
  turn: number;
  text: string;
}

const WORDS = {
  otherAgent:
    'This agent worked on a desktop of its own, with other programs and files. Expect the screens to differ.',
  otherAgentFailed:
    'A call failed in the other agent’s log, which does not say whether it ran. It is not repeated.',
  prepared:
    'A task’s set-up commands prepared the desktop. They are not in the log, so they are not repeated.',
  borrowed: 'This child agent began on its parent’s desktop. Its actions are repeated on an empty one.',
  takenOver: 'A person took over the desktop. What they did is not in the log.',
  dropped: 'A file was dropped on the desktop. The session has no copy of it.',
  children: 'A child agent was started. Its work is not repeated.',
  replaced: 'The desktop was replaced by a new one. The replay keeps one desktop throughout.',
  reattached:
    'The session was interrupted and got a new shell. Its commands are repeated in one shell throughout.',
  cutShort: 'An action was cut short, and may have had part of its effect. It is not repeated.',
};

function causeOf(event: SessionEvent, previous: SessionEvent | undefined): string | undefined {
  switch (event.type) {
    case 'taken_over':
      return event.keepsInput ? undefined : WORDS.takenOver;
    case 'agent_spawned':
      return WORDS.children;
    case 'message': {
      const isDrop = event.from === 'app' && textOf(event.parts).startsWith(FILE_DROPPED);
      return isDrop && previous?.type !== 'supplied' ? WORDS.dropped : undefined;
    }
    default:
      return undefined;
  }
}

function* fromStart({ events, header }: Conversation): Generator<Gap> {
  // Only a borrowed desktop is there before a run asks for one.
  if (
    events.find(({ type }) => type === 'desktop_opened' || type === 'run_started')?.type === 'desktop_opened'
  )
    yield { turn: 0, text: WORDS.borrowed };
  if (header?.origin) yield { turn: 0, text: WORDS.otherAgent };
  if (header?.prepared && !events.some(({ type }) => type === 'set_up'))
    yield { turn: 0, text: WORDS.prepared };
}

function* fromEvents({ events }: Conversation): Generator<Gap> {
  let turn = 0;
  let container: string | undefined;
  for (const [index, event] of events.entries()) {
    const text = causeOf(event, events[index - 1]);
    if (text) yield { turn, text };
    if (event.type === 'request') turn++;
    if (event.type !== 'desktop_opened') continue;
    if (event.container === container) yield { turn, text: WORDS.reattached };
    container = event.container;
  }
}

function* fromReplacements(conversation: Conversation): Generator<Gap> {
  for (const moment of timelineOf(conversation))
    if (moment.kind === 'replaced' && moment.turn) yield { turn: moment.turn.number, text: WORDS.replaced };
}

function* fromSteps(conversation: Conversation): Generator<Gap> {
  const isOtherAgent = conversation.header?.origin !== undefined;
  for (const { number: turn, steps } of conversation.turns) {
    if (steps.some(wasCutShort)) yield { turn, text: WORDS.cutShort };
    // A fork's log has the call, but not the child.
    if (steps.some(({ call, result }) => call.name === 'spawn_agent' && result?.isError === false))
      yield { turn, text: WORDS.children };
    if (isOtherAgent && steps.some(({ result }) => result?.isError))
      yield { turn, text: WORDS.otherAgentFailed };
  }
}

function allGapsIn(conversation: Conversation): Gap[] {
  return [fromStart, fromEvents, fromReplacements, fromSteps]
    .flatMap((find) => [...find(conversation)])
    .sort((a, b) => a.turn - b.turn);
}

function firstOfEachKind(gaps: Gap[]): Gap[] {
  const first = new Map<string, Gap>();
  for (const gap of gaps) if (!first.has(gap.text)) first.set(gap.text, gap);
  return [...first.values()];
}

/** Each kind of gap once, in the order of the session. */
export function gapsIn(conversation: Conversation): Gap[] {
  return firstOfEachKind(allGapsIn(conversation));
}

/** The same for a fork, which rebuilds only the last desktop. */
export function gapsInRebuild(conversation: Conversation): Gap[] {
  const gaps = allGapsIn(conversation);
  const since = gaps.findLast(({ text }) => text === WORDS.replaced)?.turn ?? 0;
  return firstOfEachKind(gaps.filter(({ turn, text }) => turn >= since && text !== WORDS.replaced));
}

export function describeGap({ turn, text }: Gap): string {
  return turn > 0 ? `Turn ${turn} of the recording: ${text}` : text;
}
