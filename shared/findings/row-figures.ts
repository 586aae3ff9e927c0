import type { Forecast } from '../forecast/forecast';
import { isReportedMiss, type Miss, type MissCause, missOf } from '../forecast/misses';
import { plural } from '../format';
import type { Usage } from '../log/events';
import { reportedInput } from '../models/cost';
import { thinkingWithin } from '../plan/weights';

// What a row says, in the window and in `plan` alike.

/** These hold for turn after turn, and the row's images or its cached share already show them. */
const ROUTINE: MissCause[] = ['images', 'unmarked', 'short', 'cleared'];

/** A request that was really sent shows what the API reported, and any other what is predicted. */
export function shownUsage({ basis, turn, usage }: Forecast): { usage: Usage; isReported: boolean } {
  const reported = basis !== 'planned' && reportedInput(turn) > 0 ? turn.reply?.usage : undefined;
  return { usage: reported ?? usage, isReported: reported !== undefined };
}

/** A server that takes only plain tools may cache without a word, so only a read that it reports is known. */
export function isCacheKnown(row: Forecast): boolean {
  const { usage, isReported } = shownUsage(row);
  return !row.model.plainTools || (isReported && usage.cacheRead > 0);
}

/** How many blocks of earlier thinking the turn loses. */
export function droppedThoughts(row: Forecast): number {
  const reported = shownUsage(row).isReported ? row.turn.reply?.droppedThinking : undefined;
  return reported ?? row.reasoning.dropped;
}

/** Undefined where there is no thinking to keep or drop. */
export function describeReasoning(row: Forecast): string | undefined {
  const dropped = droppedThoughts(row);
  if (dropped > 0) return `${plural(dropped, 'thought')} lost`;
  const { extent } = row.turn;
  if (extent.thoughts === 0) return undefined;
  return extent.thoughtTokens > 0 && thinkingWithin(row, extent, row.model) === 0 ? 'ignored' : 'kept';
}

/** The row's cache miss, if it is worth a note of its own. One that was not predicted is among its warnings. */
export function notableMisses(row: Forecast): Miss[] {
  const miss = missOf(row);
  return miss && !ROUTINE.includes(miss.cause) && !isReportedMiss(miss) ? [miss] : [];
}
