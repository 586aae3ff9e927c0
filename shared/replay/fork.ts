import { Conversation } from '../log/conversation';
import type { SessionEvent } from '../log/events';
import { describeOmissions } from '../log/left-out';

/** These are about the original as a session, and not about its conversation or its desktop. */
const NOT_INHERITED: SessionEvent['type'][] = [
  'session',
  'sandbox',
  'renamed',
  'rules',
  'agent_spawned',
  'paused',
  'resumed',
  'approval_asked',
  'summary_requested',
];

/** Why a session cannot be forked at a turn, if it cannot. */
export function whyNoFork({ header, turns, run }: Conversation, turn: number): string | undefined {
  if (header?.origin)
    return "This is another agent's session, and Afterimage has neither its desktop nor its tools, so it cannot be forked. Ask again tries one of its turns under another budget.";
  if (header?.replay) return `This is a replay. Fork its recording, ${header.replay.session}, instead.`;
  if (header?.leftOut)
    return `${describeOmissions(header.leftOut)}, this session cannot be forked. Fork the original, or a whole export.`;
  if (turns[turn - 1]?.request?.byHand)
    return `Turn ${turn} is a call by hand, so there is no task to go on with. Fork from a turn of the model's, or replay the session.`;
  // A fork that never went live can be made again, though it has not sent its first turn.
  const last = Math.max(turns.length, run.isRebuildDue ? (header?.fork?.turn ?? 0) : 0);
  if (last === 0) return 'This session has not sent a request yet, so there is no turn to fork from.';
  return turn > last ? `There is no turn ${turn}. Choose one from 1 to ${last}.` : undefined;
}

/** The log as it stood just before a turn's request. */
export function conversationBefore({ events, turns }: Conversation, turn: number): Conversation {
  const request = turns[turn - 1]?.request;
  return new Conversation(request ? events.slice(0, events.indexOf(request)) : events);
}

/** The events that a fork's log begins with. They keep their times. */
export function inheritedFrom(events: SessionEvent[]): SessionEvent[] {
  return events.filter(({ type }) => !NOT_INHERITED.includes(type));
}

export const SCRIPTED_THINKING =
  'A script played the model in this session, so the live API may refuse its thinking as unsigned. A fork with another model leaves the thinking out.';
