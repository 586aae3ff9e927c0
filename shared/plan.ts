import { allowance, type Budget } from './budget';
import type { Conversation, Turn } from './conversation';
import type { ImageEntry } from './history';
import { type Cut, placeMarks } from './marks';
import type { Model } from './models';
import { countOf, includes, newest, type Selection, sumOver } from './selection';
import { CACHE_MARK, jsonLength } from './wire';

/** All that is decided about a request. The body follows from it and the log. */
export interface Decision {
  budget: Budget;
  sent: Selection;
  marks: number[];
}

export interface TurnPlan extends Decision {
  turn: Turn;
  /** The body's exact length. */
  bytes: number;
  imageTokens: number;
  /** An estimate, images included. */
  inputTokens: number;
}

/** A mark brings its key, its value and a comma, but no braces of its own. */
const MARK_BYTES = jsonLength(CACHE_MARK) - 1;

function cutAt(conversation: Conversation, turn: Turn, budget: Budget): Cut & { available: number } {
  const holes = conversation.holesAt(turn);
  const { blocks, images } = turn.extent;
  const available = images - holes.length;
  return { blocks, available, sent: newest(allowance(budget, available), images, holes) };
}

function weigh({ history }: Conversation, turn: Turn, decision: Decision, model: Model): TurnPlan {
  const { budget, sent, marks } = decision;
  const { bare, noImagesNote, placeholder } = turn.envelope;
  const elided = turn.extent.images - countOf(sent);
  const text = (unit: 'bytes' | 'tokens'): number =>
    bare[unit] +
    (budget.keep === 0 ? noImagesNote[unit] : 0) +
    turn.extent[unit] +
    elided * placeholder[unit];
  const imageTokens = sumOver(sent, history.imageTotals[model.imageTier]);
  return {
    turn,
    budget,
    sent,
    marks,
    bytes: text('bytes') + sumOver(sent, history.imageTotals.bytes) + marks.length * MARK_BYTES,
    imageTokens,
    inputTokens: text('tokens') + imageTokens,
  };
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
  return turn.request
    ? weigh(conversation, turn, turn.request, model)
    : planTurn(conversation, turn, conversation.budget, model);
}

/** Every turn so far: as sent, or as it would have been under `budget`. */
export function planSession(conversation: Conversation, model: Model, budget?: Budget): TurnPlan[] {
  return conversation.turns.map((turn) =>
    budget ? planTurn(conversation, turn, budget, model) : planAsSent(conversation, turn, model),
  );
}

/** Whether any request up to and including `turn` showed the image to the model. */
export function wasSeen(plans: readonly TurnPlan[], image: ImageEntry, turn: number): boolean {
  for (let index = image.turn - 1; index < turn; index++) {
    const plan = plans[index];
    if (plan && plan.turn.failure === undefined && includes(plan.sent, image.number)) return true;
  }
  return false;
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
