import type { TurnPlan } from './plan';
import { firstDifference } from './selection';

/**
 * How many leading blocks two requests have in common, or -1 if even their tools and system prompt
 * differ. Cache entries and thinking signatures both last exactly as far as this reaches.
 */
export function sharedBlocks(a: TurnPlan, b: TurnPlan): number {
  if (a.turn.envelope.preamble !== b.turn.envelope.preamble) return -1;
  if ((a.budget.keep === 0) !== (b.budget.keep === 0)) return 0;
  const edited = a.conversation.history.image(firstDifference(a.sent, b.sent));
  return Math.min(a.turn.extent.blocks, b.turn.extent.blocks, edited?.block ?? Infinity);
}
