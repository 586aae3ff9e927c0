import { firstDifference } from '../budget/selection';
import type { Usage } from '../log/events';
import { startsAfresh, type Turn } from '../log/transcript';
import { reportedInput, totalInput } from '../models/cost';
import type { Model } from '../models/models';
import type { TurnPlan } from '../plan/plan';
import { sharedBlocks } from '../plan/prefix';
import { statedBudget } from '../plan/style';
import { unseenInput } from '../plan/unseen';

/** Why a turn does not read from the cache all that was sent before, in the words that every view uses. */
const MISSES = {
  model: ['Model changed', 'The model changed, and each model has a cache of its own.'],
  tools: ['Tools changed', 'The tools changed, so nothing is read from the cache.'],
  system: ['System prompt changed', 'The system prompt changed, so nothing after it is read from the cache.'],
  options: [
    'Options changed',
    'A change to thinking, effort or tool choice makes the cache miss every message.',
  ],
  unmarked: ['Caching is off', 'The request does not ask for caching, so nothing is read from the cache.'],
  short: ['Too short to cache', 'What is marked is shorter than the least that this model caches.'],
  expired: ['Cache expired', 'The cache ran out in the pause before this request, so it is written again.'],
  summary: [
    'After a summary',
    'A summary took the place of the history, so only the system prompt is cached.',
  ],
  fresh: [
    'Fresh prompt',
    'The agent wrote a new prompt, so the cache is read only as far as it opens like the last.',
  ],
  cleared: ['Cleared by the API', 'The API cleared old tool results, so the cache is read only up to them.'],
  images: [
    'Images changed',
    'An earlier image was elided or brought back, so the cache is read only up to it.',
  ],
  edited: [
    'History edited',
    'Something that was sent before has changed, so the cache is read only up to it.',
  ],
  distant: [
    'Cache out of reach',
    'The request asks for caching more than 20 blocks past what the turn before had cached, and the API looks no further back.',
  ],
  unknown: [
    'Cache missed',
    'The API read less from its cache than predicted, and the log does not show why.',
  ],
} as const;

export type MissCause = keyof typeof MISSES;

export interface Miss {
  cause: MissCause;
  label: string;
  detail: string;
}

interface Played extends TurnPlan {
  model: Model;
  usage: Usage;
  editedAt?: number;
  miss?: MissCause;
}

/** Text tokens are estimates, so a cache read within this share of the prompt agrees with its prediction. */
export const CACHE_TOLERANCE = 0.1;

/** What a turn changed ahead of its messages, if anything. */
export function changedPreamble(before: Turn, turn: Turn): 'model' | 'tools' | 'system' | undefined {
  if (before.envelope.preamble === turn.envelope.preamble) return undefined;
  const [was, is] = [before.envelope.setup, turn.envelope.setup];
  if (was.model !== is.model) return 'model';
  return was.system === is.system ? 'tools' : 'system';
}

function causeOfEdit(previous: Played, row: Played, editedAt: number): MissCause {
  if (previous.turn.start.blocks !== row.turn.start.blocks) return 'summary';
  if ((statedBudget(previous).keep === 0) !== (statedBudget(row).keep === 0)) return 'system';
  if (editedAt < sharedBlocks(previous, row)) return 'cleared';
  const image = row.conversation.history.image(firstDifference(previous.sent, row.sent));
  return image?.block === editedAt ? 'images' : 'edited';
}

/** A model with no cache misses nothing. */
function causeWithoutMarks(previous: Played, row: Played, isExpired: boolean): MissCause | undefined {
  const { automaticCache, minCacheTokens } = row.model;
  if (!automaticCache || totalInput(previous.usage) < minCacheTokens) return undefined;
  const changed = changedPreamble(previous.turn, row.turn);
  if (changed || isExpired) return changed ?? 'expired';
  return row.editedAt === undefined ? undefined : causeOfEdit(previous, row, row.editedAt);
}

/** Of several causes, the one that loses the most. */
export function causeOfMiss(previous: Played, row: Played, isExpired: boolean): MissCause | undefined {
  const { usage, marks, style, editedAt, model } = row;
  if (!model.takesMarks) return causeWithoutMarks(previous, row, isExpired);
  if (marks.length === 0 && !style.marksPreamble) return 'unmarked';
  const isSeen = unseenInput(row) === undefined;
  if (isSeen && usage.cacheRead + usage.cacheWrite === 0) return 'short';
  const changed = changedPreamble(previous.turn, row.turn);
  if (changed) return changed;
  if (isExpired) return 'expired';
  if (startsAfresh(row.conversation.turns, row.turn)) return 'fresh';
  if (editedAt !== undefined) return causeOfEdit(previous, row, editedAt);
  const cached =
    previous.turn.failure === undefined ? previous.usage.cacheRead + previous.usage.cacheWrite : 0;
  return isSeen && usage.cacheRead < (1 - CACHE_TOLERANCE) * cached ? 'distant' : undefined;
}

/** Where the API reported far less of a read than predicted, the prediction's own cause is not the story. */
function reportedCause(row: Played): MissCause | undefined {
  const { basis, conversation, turn, usage } = row;
  const before = conversation.turns[turn.number - 2];
  const input = reportedInput(turn);
  if (basis !== 'recorded' || !before || input === 0 || unseenInput(row)) return undefined;
  const shareRead = (turn.reply?.usage.cacheRead ?? 0) / input;
  const predicted = usage.cacheRead / (usage.input + usage.cacheRead + usage.cacheWrite);
  if (!(shareRead < predicted - CACHE_TOLERANCE)) return undefined;
  const optionsOf = ({ envelope }: Turn): string => JSON.stringify(envelope.setup.options);
  return optionsOf(before) === optionsOf(turn) ? 'unknown' : 'options';
}

/** Whether a miss is known only from the reported usage, and so is also a misprediction. */
export function isReportedMiss({ cause }: Miss): boolean {
  return cause === 'unknown' || cause === 'options';
}

/** Whether the API reported what the predicted miss rules out, as when another run had warmed the cache. */
function isDisproved({ basis, conversation, turn, usage, miss }: Played): boolean {
  const [before, reported] = [conversation.turns[turn.number - 2], turn.reply?.usage];
  if (basis !== 'recorded' || !before || !reported) return false;
  if (miss === 'short' || miss === 'unmarked') return reported.cacheRead + reported.cacheWrite > 0;
  const nearlyAll = (1 - CACHE_TOLERANCE) * reportedInput(before);
  const wasSurprise = reported.cacheRead - usage.cacheRead > CACHE_TOLERANCE * reportedInput(turn);
  return wasSurprise && reported.cacheRead >= nearlyAll;
}

/** Undefined for a turn that missed nothing, and for one whose request is only inferred. */
export function missOf(row: Played): Miss | undefined {
  if (row.style.evidence === 'inferred') return undefined;
  const cause = reportedCause(row) ?? (isDisproved(row) ? undefined : row.miss);
  if (!cause) return undefined;
  const [label, detail] = MISSES[cause];
  return { cause, label, detail };
}
