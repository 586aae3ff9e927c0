import { countOf, type Selection, sumOver } from '../budget/selection';
import type { Conversation } from '../log/conversation';
import type { Extent } from '../log/history';
import { type Budget, resultsKept } from '../log/options';
import type { Turn } from '../log/transcript';
import { CACHE_MARK, clearingField, jsonLength } from '../log/wire';
import type { Load } from '../models/limits';
import type { Model } from '../models/models';
import { FITTED } from '../models/text-tokens';
import { CLEARED_RESULT, preambleTokens, scaled, type TokenRules, tokenRules } from '../models/tokens';
import { type Style, statedBudget } from './style';

/** A turn with a choice of images: enough to weigh it. */
export interface Candidate {
  conversation: Conversation;
  turn: Turn;
  budget: Budget;
  sent: Selection;
  style: Style;
}

const MOST_MARKS = 3;

/** A field that joins an object brings a comma, but no braces of its own. */
function fieldLength(field: object): number {
  return jsonLength(field) - 1;
}

export const MARK_BYTES = fieldLength(CACHE_MARK);
/** What a mark gains by lasting an hour. */
export const HOUR_BYTES = fieldLength({ ttl: '1h' });

function notesWithin(candidate: Candidate, extent: Extent): number {
  return statedBudget(candidate).keep === 0 && extent.blocks > candidate.turn.start.blocks ? 1 : 0;
}

function placeholdersWithin(candidate: Candidate, extent: Extent): number {
  const { turn, sent, style } = candidate;
  if (!style.isOurs) return 0;
  const held = extent.images - turn.start.images - omittedWithin(candidate, extent, 'images');
  return held - countOf(sent, extent.images);
}

/** What their images' numbers add to those placeholders, in a session with recall. */
function numbersWithin(
  { conversation, turn, sent, style }: Candidate,
  extent: Extent,
  total: 'numberBytes' | 'numberTokens',
): number {
  if (!style.isOurs || turn.envelope.setup.numberAt === undefined) return 0;
  const totals = conversation.history.imageTotals[total];
  const held: Selection = [[turn.start.images + 1, turn.extent.images]];
  return sumOver(held, totals, extent.images) - sumOver(sent, totals, extent.images);
}

/** The tokens of all that a request holds up to `extent`, but for its images. */
function textWithin(candidate: Candidate, extent: Extent, rules: TokenRules): number {
  const { tokenizer } = rules;
  const { bare, noImagesNote, placeholder } = candidate.turn.envelope;
  const surplus = tokenizer === 'newer' ? extent.surplus - omittedWithin(candidate, extent, 'surplus') : 0;
  const text =
    preambleTokens(bare, rules, extent.loadedTools) +
    notesWithin(candidate, extent) * noImagesNote[tokenizer] +
    placeholdersWithin(candidate, extent) * placeholder[tokenizer] +
    numbersWithin(candidate, extent, 'numberTokens') +
    (extent.tokens - omittedWithin(candidate, extent, 'tokens') + surplus) +
    (extent.blocks > 0 ? scaled(candidate.style.extraTokens, tokenizer) : 0);
  if (!rules.other) return text;
  const calls = extent.results - omittedWithin(candidate, extent, 'results');
  return Math.round(rules.other.ratio * (text - calls * rules.other.savedPerCall));
}

/** The thinking up to `extent` that the request holds and the model reads. Older models skip that of finished turns. */
export function thinkingWithin(candidate: Candidate, extent: Extent, model: Model): number {
  return (
    extent.thoughtTokens -
    omittedWithin(candidate, extent, 'thoughtTokens') -
    skippedWithin(candidate, extent, tokenRules(model.id))
  );
}

function skippedWithin(candidate: Candidate, extent: Extent, rules: TokenRules): number {
  const { envelope, extent: whole } = candidate.turn;
  if (envelope.bare.keepsThinking ?? rules.keepsThinking) return 0;
  const finished = Math.min(extent.thoughtTokens, whole.finishedThoughtTokens);
  // An agent that leaves thinking out starts with the oldest.
  return Math.max(0, finished - omittedWithin(candidate, extent, 'thoughtTokens'));
}

/** How much of a total lies in the blocks up to `extent` that the request left out. */
function omittedWithin(
  { conversation, style }: Candidate,
  extent: Extent,
  total: Exclude<keyof Extent, 'unseen'>,
): number {
  if (style.omitted.length === 0) return 0;
  const upTo = (blocks: number): number =>
    conversation.history.extentOf(Math.min(blocks, extent.blocks))[total];
  return style.omitted.reduce((sum, [first, last]) => sum + upTo(last) - upTo(first - 1), 0);
}

/** The exact length of the body. */
export function bodyLength(candidate: Candidate, marks: number): number {
  const { conversation, turn, budget, sent } = candidate;
  const kept = resultsKept(budget);
  const images = sumOver(sent, conversation.history.imageTotals.bytes);
  const clearing = kept ? fieldLength(clearingField(kept)) : 0;
  const { bare, noImagesNote, placeholder } = turn.envelope;
  const fixedTexts =
    notesWithin(candidate, turn.extent) * noImagesNote.bytes +
    placeholdersWithin(candidate, turn.extent) * placeholder.bytes +
    numbersWithin(candidate, turn.extent, 'numberBytes');
  const blocks = turn.extent.bytes - omittedWithin(candidate, turn.extent, 'bytes');
  return bare.bytes + fixedTexts + blocks + images + marks * MARK_BYTES + clearing;
}

/** The prefix in which the API is expected to clear every tool result, if it clears any. */
export function clearedPrefix({ conversation: { history }, turn, budget }: Candidate): Extent | undefined {
  const cleared = turn.extent.results - (resultsKept(budget) ?? Infinity);
  return cleared > turn.start.results ? history.extentOf(history.resultBlocks[cleared] ?? 0) : undefined;
}

/** The images that are sent, less those that the API is expected to clear. */
export function reachingModel(plan: Candidate): Selection {
  const cleared = clearedPrefix(plan)?.images ?? 0;
  return plan.sent
    .filter(([, last]) => last > cleared)
    .map(([first, last]) => [Math.max(first, cleared + 1), last]);
}

export function imageTokensWithin(candidate: Candidate, extent: Extent, { imageTier }: Model): number {
  const totals = candidate.conversation.history.imageTokenTotals(imageTier);
  const cleared = Math.min(extent.images, clearedPrefix(candidate)?.images ?? 0);
  return sumOver(candidate.sent, totals, extent.images) - sumOver(candidate.sent, totals, cleared);
}

function savedByClearing({ start }: Turn, gone: Extent, { tokenizer }: TokenRules): number {
  const surplus = tokenizer === 'newer' ? gone.resultSurplus : 0;
  return gone.resultTokens + surplus - (gone.results - start.results) * CLEARED_RESULT[tokenizer];
}

/** The tokens of the tool results that the model reads, but for their images. */
export function resultTokensOf(candidate: Candidate, model: Model): number {
  const { turn } = candidate;
  const rules = tokenRules(model.id);
  const held = (total: 'resultTokens' | 'resultSurplus'): number =>
    turn.extent[total] - omittedWithin(candidate, turn.extent, total);
  const cleared = clearedPrefix(candidate);
  const surplus = rules.tokenizer === 'newer' ? held('resultSurplus') : 0;
  return held('resultTokens') + surplus - (cleared ? savedByClearing(turn, cleared, rules) : 0);
}

/** Estimates the tokens of a request's prefix, as if no edit had made the API drop thinking. */
export function tokensWithin(candidate: Candidate, extent: Extent, model: Model): number {
  const { turn, sent } = candidate;
  const rules = tokenRules(model.id);
  const cleared = clearedPrefix(candidate);
  const gone = cleared && cleared.blocks > extent.blocks ? extent : cleared;
  const saved = (gone ? savedByClearing(turn, gone, rules) : 0) + (candidate.style.spared?.(extent) ?? 0);
  const framed = countOf(sent, extent.images) - (gone ? countOf(sent, gone.images) : 0);
  const images = imageTokensWithin(candidate, extent, model) + Math.round(framed * FITTED.block);
  return textWithin(candidate, extent, rules) + images - saved - skippedWithin(candidate, extent, rules);
}

export function loadOf(candidate: Candidate, model: Model): Load {
  const { conversation, turn, budget, sent } = candidate;
  const { start, extent, envelope } = turn;
  const images = countOf(sent);
  // Eliding on every turn leaves such a model with almost none of its earlier thinking.
  const dropped =
    model.bindsThinking && budget.batch === 1 && images < extent.images - start.images
      ? thinkingWithin(candidate, extent, model)
      : 0;
  return {
    images,
    largeImages: sumOver(sent, conversation.history.imageTotals.large),
    bytes: bodyLength(candidate, MOST_MARKS),
    tokens: tokensWithin(candidate, extent, model) - dropped + envelope.setup.maxTokens,
  };
}
