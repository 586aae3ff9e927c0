import type { Usage } from '#shared/log/events';
import { isByHand, type Turn } from '#shared/log/transcript';
import { totalInput } from '#shared/models/cost';

/** Undefined without a reply, in a replay, and where an imported log has no usage. */
export function reportedUsage({ reply }: Turn): Usage | undefined {
  return reply && totalInput(reply.usage) === 0 ? undefined : reply?.usage;
}

/** Whether the log has only a later history, and not this turn's request. */
export function isInferred({ request }: Turn): boolean {
  return request?.foreign?.evidence === 'inferred';
}

/** Whether the reply was repeated from a recording or typed by hand, so that the request never went out. */
export function isReplayed(turn: Turn): boolean {
  return turn.reply !== undefined && !turn.request?.foreign && !reportedUsage(turn);
}

/** Whether these turns are a replay's, or nothing but calls by hand. */
export function areUnsent(turns: readonly Turn[]): boolean {
  return (
    turns.some((turn) => isReplayed(turn) && !isByHand(turn)) || (turns.length > 0 && turns.every(isByHand))
  );
}

/** What to call the record of these turns. */
export function recordName(turns: readonly Turn[]): string {
  if (areUnsent(turns)) return 'as planned';
  if (!turns.some(isInferred)) return 'as sent';
  return turns.every(isInferred) ? 'as inferred' : 'partly inferred';
}
