import { allowance, type Budget } from './budget';
import type { Conversation, Turn } from './conversation';
import type { Weight } from './envelope';
import type { Extent, ImageEntry } from './history';
import { type Cut, placeMarks } from './marks';
import type { Model } from './models';
import { countOf, newest, type Selection, sumOver } from './selection';
import { CACHE_MARK, jsonLength } from './wire';

/** All that is decided about a request. The body follows from it and the log. */
export interface Decision {
  budget: Budget;
  sent: Selection;
  marks: number[];
}

export interface TurnPlan extends Decision {
  conversation: Conversation;
  turn: Turn;
  /** The body's exact length. */
  bytes: number;
  imageTokens: number;
  /** Set when the log no longer adds up to the request that it records, so the turn was planned anew. */
  reconstructed?: boolean;
}

/** A mark brings its key, its value and a comma, but no braces of its own. */
const MARK_BYTES = jsonLength(CACHE_MARK) - 1;

function cutAt(conversation: Conversation, turn: Turn, budget: Budget): Cut & { available: number } {
  const holes = conversation.holesAt(turn);
  const { blocks, images } = turn.extent;
  const available = images - holes.length;
  return { blocks, available, sent: newest(allowance(budget, available), images, holes) };
}

/** All that a request holds up to `extent`, but for its images and marks. */
function textWithin(
  { turn, budget, sent }: Decision & { turn: Turn },
  extent: Extent,
  unit: keyof Weight,
): number {
  const { bare, noImagesNote, placeholder } = turn.envelope;
  const note = budget.keep === 0 && extent.blocks > 0 ? noImagesNote[unit] : 0;
  const elided = extent.images - countOf(sent, extent.images);
  return bare[unit] + note + extent[unit] + elided * placeholder[unit];
}

/** Estimates the tokens of a request's prefix, with all its thinking. */
export function tokensWithin(plan: TurnPlan, extent: Extent, { imageTier }: Model): number {
  const images = sumOver(plan.sent, plan.conversation.history.imageTotals[imageTier], extent.images);
  return textWithin(plan, extent, 'tokens') + images;
}

function weigh(
  conversation: Conversation,
  turn: Turn,
  { budget, sent, marks }: Decision,
  model: Model,
): TurnPlan {
  const { imageTotals } = conversation.history;
  const plan = { conversation, turn, budget, sent, marks, bytes: 0, imageTokens: 0 };
  plan.bytes =
    textWithin(plan, turn.extent, 'bytes') + sumOver(sent, imageTotals.bytes) + marks.length * MARK_BYTES;
  plan.imageTokens = sumOver(sent, imageTotals[model.imageTier]);
  return plan;
}

/**
 * Decides what a turn sends. The slider, the command line and the agent all call this, and nothing
 * else drops an image.
 */
export function planTurn(conversation: Conversation, turn: Turn, budget: Budget, model: Model): TurnPlan {
  const cut = cutAt(conversation, turn, budget);
  const before = conversation.turns[turn.number - 2];
  const previous = before && cutAt(conversation, before, budget);
  const elidesNext = budget.keep !== 0 && allowance(budget, cut.available + 1) <= countOf(cut.sent);
  const marks = placeMarks(conversation.history, cut, previous, elidesNext);
  return weigh(conversation, turn, { budget, sent: cut.sent, marks }, model);
}

/** A turn as it went out. The next turn has no record yet, so it is planned at the applied budget. */
export function planAsSent(conversation: Conversation, turn: Turn, model: Model): TurnPlan {
  const { request } = turn;
  if (!request) return planTurn(conversation, turn, conversation.budget, model);
  const recorded = weigh(conversation, turn, request, model);
  if (recorded.bytes === request.bytes) return recorded;
  return { ...planTurn(conversation, turn, request.budget, model), reconstructed: true };
}

/** Every turn so far: as sent, or as it would have been under `budget`. */
export function planSession(conversation: Conversation, model: Model, budget?: Budget): TurnPlan[] {
  return conversation.turns.map((turn) =>
    budget ? planTurn(conversation, turn, budget, model) : planAsSent(conversation, turn, model),
  );
}

/** The newest full screenshot that the request held: what the model's coordinates refer to. */
export function screenshotSeen({ history }: Conversation, { sent }: Decision): ImageEntry | undefined {
  for (const [first, last] of sent.toReversed()) {
    for (let number = last; number >= first; number--) {
      const entry = history.image(number);
      if (entry?.image.kind === 'screenshot') return entry;
    }
  }
  return undefined;
}
