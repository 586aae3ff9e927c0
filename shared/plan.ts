import { afterElision, type Budget, ceilingOf, resultsKept } from './budget';
import type { Conversation, Turn } from './conversation';
import type { ImageEntry } from './history';
import { type LimitName, limitPast } from './limits';
import { placeMarks } from './marks';
import type { Model } from './models';
import { firstFailing } from './search';
import { newest, type Selection } from './selection';
import { bodyLength, type Candidate, imageTokensWithin, loadOf } from './weights';

/** All that is decided about a request. The body follows from it and the log. */
export interface Decision {
  budget: Budget;
  sent: Selection;
  marks: number[];
  /** The limit of the API's that let fewer images through than the budget would. */
  limitedBy?: LimitName;
}

export interface TurnPlan extends Candidate, Decision {
  /** The body's exact length. */
  bytes: number;
  imageTokens: number;
  /** `reconstructed` stands in for a record that the log no longer adds up to. */
  basis: 'planned' | 'recorded' | 'reconstructed';
}

interface Choice extends Candidate {
  limitedBy?: LimitName;
  /** Whether the next turn is expected to edit what this one sends. */
  elidesNext: boolean;
}

function choose(conversation: Conversation, turn: Turn, budget: Budget, model: Model): Choice {
  const holes = conversation.holesAt(turn);
  const available = turn.extent.images - holes.length;
  const sending = (count: number): Candidate => ({
    conversation,
    turn,
    budget,
    sent: newest(count, turn.extent.images, holes),
  });
  const limitOn = (count: number): LimitName | undefined =>
    limitPast(1, loadOf(sending(count), model), model);

  const wanted = afterElision(available, ceilingOf(budget), budget.batch);
  const fitting =
    wanted > 0 && limitOn(wanted) ? firstFailing(wanted, (count) => !limitOn(count + 1)) : wanted;
  const limitedBy = fitting < wanted ? limitOn(fitting + 1) : undefined;
  const ceiling = limitedBy ? fitting : ceilingOf(budget);
  const count = afterElision(available, ceiling, budget.batch);

  const expectedImages = budget.diff ? 2 : 1;
  const clearsNext = turn.extent.results >= (resultsKept(budget) ?? Infinity);
  const elidesNext = clearsNext || (count > 0 && count + expectedImages > ceiling);
  return { conversation, turn, budget, sent: sending(count).sent, limitedBy, elidesNext };
}

function weigh(
  candidate: Candidate,
  { marks, limitedBy }: Pick<Decision, 'marks' | 'limitedBy'>,
  basis: TurnPlan['basis'],
  model: Model,
): TurnPlan {
  const { conversation, turn, budget, sent } = candidate;
  const bytes = bodyLength(candidate, marks.length);
  const imageTokens = imageTokensWithin(candidate, turn.extent, model);
  return { conversation, turn, budget, sent, marks, limitedBy, bytes, imageTokens, basis };
}

/**
 * Decides what a turn sends. The slider, the command line and the agent all call this, and nothing
 * else drops an image.
 */
export function planTurn(conversation: Conversation, turn: Turn, budget: Budget, model: Model): TurnPlan {
  const choice = choose(conversation, turn, budget, model);
  const before = conversation.turns[turn.number - 2];
  const marks = placeMarks(choice, before && choose(conversation, before, budget, model), choice.elidesNext);
  return weigh(choice, { marks, limitedBy: choice.limitedBy }, 'planned', model);
}

/** A turn as it went out. The next turn has no record yet, so it is planned at the applied budget. */
export function planAsSent(conversation: Conversation, turn: Turn, model: Model): TurnPlan {
  const { request } = turn;
  if (!request) return planTurn(conversation, turn, conversation.budget, model);
  const { budget, sent } = request;
  const recorded = weigh({ conversation, turn, budget, sent }, request, 'recorded', model);
  if (recorded.bytes === request.bytes) return recorded;
  return { ...planTurn(conversation, turn, budget, model), basis: 'reconstructed' };
}

/** Every turn so far: as sent, or as it would have been under `budget`. */
export function planSession(conversation: Conversation, model: Model, budget?: Budget): TurnPlan[] {
  if (!budget) return conversation.turns.map((turn) => planAsSent(conversation, turn, model));
  const imagined = conversation.under(budget);
  return imagined.turns.map((turn) => planTurn(imagined, turn, budget, model));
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
