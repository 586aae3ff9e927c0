import type { Outline } from './outline';

/** A conversation's latest request, and what became of it. */
export interface LatestRequest {
  outline: Outline;
  /** `unknown` in a log that has no responses; `awaited` while the proxy waits for one. */
  status: 'answered' | 'failed' | 'awaited' | 'unknown';
  /** The key of the reply's last block. */
  replyKey?: string;
  replyId?: string;
}

/** How sure it is that a request follows on from another. */
const MATCH = { none: 0, sameTask: 1, opensAlike: 2, holdsHistory: 3, echoesReply: 4 } as const;

function isRepeat(next: Outline, { outline }: LatestRequest): boolean {
  return next.keys.length === outline.keys.length && next.firstChangeFrom(outline) === undefined;
}

/** Before the model has spoken, two runs of one task look alike. So only a retry or a longer list follows on. */
function matchOfOpening(next: Outline, { outline, status }: LatestRequest): number {
  if (outline.replies.length > 0) return MATCH.none;
  if (status === 'failed' && next.keys[0] === outline.keys[0]) return MATCH.opensAlike;
  const isLonger = next.has(outline.keys.at(-1)) && next.isNewSince(outline, next.keys.length - 1);
  return isLonger && status === 'unknown' ? MATCH.sameTask : MATCH.none;
}

/** Whether it keeps the messages up to the model's last, such as examples, and has replaced what came after them. */
function swapsTail(next: Outline, { outline, replyKey }: LatestRequest): boolean {
  if (replyKey === undefined || next.replies.length !== outline.replies.length) return false;
  const tail = outline.keys.slice(outline.replies.at(-1)?.end);
  return next.lastReplyKey === outline.lastReplyKey && !tail.every((key) => next.has(key));
}

function matchOf(next: Outline, latest: LatestRequest): number {
  const { outline, status, replyKey } = latest;
  if (next.replies.length === 0) return matchOfOpening(next, latest);
  if (next.echoes(replyKey)) return MATCH.echoesReply;
  // Asking again without a failure makes a branch, which is a conversation of its own.
  if (isRepeat(next, latest) && (status === 'answered' || status === 'awaited')) return MATCH.none;
  if (swapsTail(next, latest)) return MATCH.none;
  if (next.has(outline.lastReplyKey)) return MATCH.holdsHistory;
  if (next.keys[0] !== outline.keys[0]) return MATCH.none;
  if (outline.replies.length === 0) return status === 'unknown' ? MATCH.opensAlike : MATCH.sameTask;
  // An agent that keeps only its last exchange shares nothing else with its previous request.
  return next.replies.length === 1 && status === 'unknown' ? MATCH.sameTask : MATCH.none;
}

/** From 0 up: how well a request continues a conversation. Equal matches are told apart by the blocks they share. */
export function matchScore(next: Outline, latest: LatestRequest): number {
  const match = matchOf(next, latest);
  if (match === MATCH.none) return 0;
  const { keys } = latest.outline;
  const shared = keys.filter((key) => next.has(key)).length;
  // Words such as "Done." occur in many conversations. An id is not.
  if (shared === 0 && latest.replyKey?.startsWith('text ')) return 0;
  // Of two runs that are alike so far, it continues the one that has not sent it yet.
  if (latest.status !== 'failed' && isRepeat(next, latest)) return match;
  return match + shared / (keys.length + 1);
}

/** A continuation names the reply that it follows, which only a log with responses can confirm. */
export function continuationScore(continues: string, { replyId, status }: LatestRequest): number {
  if (replyId === continues) return 2;
  return continues === '' || status === 'unknown' || status === 'failed' ? 1 : 0;
}

const ANY_THREAD = 'thread';

/** A request that scores against a conversation seeks at least one of these. */
export function offeredBy(latest: LatestRequest | undefined): string[] {
  if (!latest) return [];
  const { outline, replyKey, replyId } = latest;
  const keys = [replyKey, outline.lastReplyKey, outline.keys[0], outline.keys.at(-1)];
  return [ANY_THREAD, replyId && `reply ${replyId}`, ...keys].filter((clue) => clue !== undefined);
}

export function soughtBy(next: Outline, continues: string | undefined): string[] {
  return continues === undefined ? next.keys : [ANY_THREAD, `reply ${continues}`];
}

/** Whether a request of the same session leaves the history behind, and is a prompt of its own. */
export function isFreshPrompt(next: Outline, latest: LatestRequest): boolean {
  const { outline, status } = latest;
  if (next.replies.length > 0) return matchScore(next, latest) === 0;
  if (status === 'answered' || status === 'awaited') return true;
  const keepsWords = outline.keys.every((key) => key.startsWith('image ') || next.has(key));
  const isLonger = keepsWords && matchOfOpening(next, latest) === MATCH.sameTask;
  return outline.replies.length > 0 || !(isLonger || next.firstChangeFrom(outline) === undefined);
}

/** The first block of a request that its conversation's log lacks. */
export function firstNewBlock(next: Outline, latest: LatestRequest): number {
  const { outline, status, replyKey } = latest;
  const { replies, keys } = next;
  const isNew = (index: number): boolean => next.isNewSince(outline, index);
  const last = replies.at(-1);
  if (last && next.echoes(replyKey)) return last.end;

  const fresh = replies[replies.findLastIndex(({ end }) => !isNew(end - 1)) + 1];
  // With the response in the log already, this is the agent's rewording of it.
  if (fresh && replyKey !== undefined) return fresh.end;
  // Deleting a result joins the reply before it to the next.
  if (fresh) return keys.findIndex((_key, index) => index >= fresh.start && isNew(index));

  // A window that slid past one copy of a reply hides that the model has written the same again.
  const hasSlid =
    keys.length >= outline.keys.length && outline.keys.some((key, index) => key !== keys[index]);
  if (last && hasSlid && status === 'unknown') return last.start;
  return keys.findLastIndex((_key, index) => !isNew(index)) + 1;
}
