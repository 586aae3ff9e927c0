import { planPatched } from '../bodies/patched';
import { marksHeld, whatIfLength, whatIfStyle } from '../bodies/stored-body';
import { availableIn, type Choice, decide, type Prompt } from '../budget/decide';
import { countSent, type ImageBudget, selectImages } from '../budget/images';
import { firstFailing } from '../budget/search';
import { firstDifference, type Selection } from '../budget/selection';
import type { Conversation } from '../log/conversation';
import type { ImageEntry } from '../log/history';
import {
  type Budget,
  budgetFor,
  DEFAULT_BUDGET,
  imageBudgetOf,
  resultsKept,
  sameBudget,
} from '../log/options';
import { imagesLeftBehind, startsAfresh, type Turn } from '../log/transcript';
import { type LimitName, limitPast } from '../models/limits';
import type { Model } from '../models/models';
import { abandonedBlocks, abandonedImages } from './abandoned';
import { oversizedImages } from './oversized';
import { styleOf } from './style';
import { bodyLength, type Candidate, imageTokensWithin, loadOf } from './weights';
import { conversationUnder, numbersIn } from './what-if';

/** All that is decided about a request. The body follows from it and the log. */
export interface Decision {
  budget: Budget;
  sent: Selection;
  marks: number[];
  /** The limit of the API's that let fewer images through than the budget would. */
  limitedBy?: LimitName;
}

export interface TurnPlan extends Candidate, Decision {
  /** The body's length. See `areBytesExact`. */
  bytes: number;
  imageTokens: number;
  /** `reconstructed` stands in for a record that the log no longer adds up to. */
  basis: 'planned' | 'recorded' | 'reconstructed';
}

/** How many images fit in a request, and which limit of the API's lets no more through. */
interface Cut {
  fitting: number;
  limitedBy: LimitName | undefined;
}

/** A what-if that changes nothing is the request that was sent, even by a release that marked otherwise. */
function recordedMarks({ turn: { request }, budget, sent }: Candidate): number[] | undefined {
  if (request?.budget.keep !== budget.keep || !styleOf(request).isOurs) return undefined;
  const isSame = sameBudget(request.budget, budget) && firstDifference(request.sent, sent) === Infinity;
  return isSame ? request.marks : undefined;
}

/** A fresh prompt keeps its agent's marks, as it does in the proxy: no later request would read ours. */
function agentsMarks({ conversation: { turns }, turn }: Candidate): number[] | undefined {
  const { request, number } = turn;
  // The first prompt is known for one by the second.
  return startsAfresh(turns, number === 1 ? turns[1] : turn) ? (request?.asked ?? request)?.marks : undefined;
}

/** Plans one turn after another, since a turn's marks depend on the one before. */
class Planner {
  private previous?: Choice;
  private lastCut?: Cut;
  private readonly images: ImageBudget;

  constructor(
    private readonly conversation: Conversation,
    private readonly budget: Budget,
    private readonly model: Model,
  ) {
    const pins = budget.pins && numbersIn(conversation, budget.pins);
    this.images = { ...imageBudgetOf(budget), pins };
  }

  plan(turn: Turn): TurnPlan {
    const { model } = this;
    const images = this.imagesAt(turn);
    const prompt = this.promptOf(turn);
    const patched = planPatched(this.conversation, turn, this.budget);
    // The proxy knows no limit but N.
    const cut = patched ? undefined : this.cutToLimits(turn, prompt);
    const choice = decide(prompt, cut ? { ...images, keep: cut.fitting } : images, this.previous);
    this.previous = choice;
    this.lastCut = cut;
    if (patched)
      return { ...patched, imageTokens: imageTokensWithin(patched, turn.extent, model), basis: 'planned' };
    const candidate = this.candidateOf(turn, choice.sent);
    const marks =
      model.takesMarks && !turn.envelope.setup.plainTools
        ? (recordedMarks(candidate) ?? agentsMarks(candidate) ?? marksHeld(candidate, choice.marks))
        : [];
    return weigh(candidate, { marks, limitedBy: cut?.limitedBy }, 'planned', model);
  }

  /** Pins count from the first image of a fresh prompt, as they do for the proxy, which sees that prompt alone. */
  private imagesAt(turn: Turn): ImageBudget {
    const { images } = this;
    const before = imagesLeftBehind(turn);
    return images.pins && before > 0 ? { ...images, pins: images.pins.map((pin) => before + pin) } : images;
  }

  private candidateOf(turn: Turn, sent: Selection): Candidate {
    const { conversation, budget } = this;
    const style = whatIfStyle(conversation, turn, sent);
    return {
      conversation,
      turn,
      budget,
      sent,
      style: this.model.takesMarks || this.model.plainTools ? style : { ...style, marksPreamble: false },
    };
  }

  private promptOf(turn: Turn): Prompt {
    const { history } = this.conversation;
    const lost = history.lostAt(turn);
    const barred = [
      ...oversizedImages(history, turn, this.model),
      ...abandonedImages(history, abandonedBlocks(turn)),
    ];
    return {
      blocks: history.entries,
      start: turn.start.blocks,
      end: turn.extent.blocks,
      unusable: barred.length === 0 ? lost : [...new Set([...lost, ...barred])].sort((a, b) => a - b),
      clearing: this.clearingAt(turn),
    };
  }

  private clearingAt({ start, extent }: Turn): Prompt['clearing'] {
    const kept = resultsKept(this.budget);
    if (!kept) return undefined;
    const oldestKept = this.conversation.history.resultBlocks[Math.max(start.results, extent.results - kept)];
    return { block: oldestKept ?? Infinity, isDue: extent.results - start.results >= kept };
  }

  /** Undefined where all that the budget wants fits. */
  private cutToLimits(turn: Turn, prompt: Prompt): Cut | undefined {
    const { model } = this;
    const images = this.imagesAt(turn);
    const available = availableIn(prompt);
    const limitOn = (count: number): LimitName | undefined => {
      const sent = selectImages(available, { keep: count, batch: 1, pins: images.pins });
      const candidate = this.candidateOf(turn, sent);
      const load = loadOf(candidate, model);
      load.bytes = whatIfLength(candidate, []) ?? load.bytes;
      return limitPast(1, load, model);
    };
    const wanted = countSent(available.last - available.after - available.unusable.length, images);
    // As many usually fit as did last turn, which spares the search.
    const guess = this.lastCut?.fitting ?? Infinity;
    const limitedBy = guess < wanted ? limitOn(guess + 1) : undefined;
    if (limitedBy && !limitOn(guess)) return { fitting: guess, limitedBy };
    if (wanted === 0 || !limitOn(wanted)) return undefined;
    const fitting = firstFailing(wanted, (count) => !limitOn(count + 1));
    return { fitting, limitedBy: limitOn(fitting + 1) };
  }
}

function weigh(
  candidate: Candidate,
  { marks, limitedBy }: Pick<Decision, 'marks' | 'limitedBy'>,
  basis: TurnPlan['basis'],
  model: Model,
): TurnPlan {
  const { conversation, turn, budget, sent, style } = candidate;
  const bytes =
    (basis === 'planned' && whatIfLength(candidate, marks)) || bodyLength(candidate, marks.length);
  const imageTokens = imageTokensWithin(candidate, turn.extent, model);
  return { conversation, turn, budget, sent, style, marks, limitedBy, bytes, imageTokens, basis };
}

/**
 * Decides what a turn sends. The slider, the command line and the agent all plan through here or
 * `planEach`, which does the same for every turn, and nothing else drops an image.
 */
export function planTurn(conversation: Conversation, turn: Turn, budget: Budget, model: Model): TurnPlan {
  const planner = new Planner(conversation, budgetFor(turn.envelope.setup, budget), model);
  const previous = conversation.turns[turn.number - 2];
  if (previous) planner.plan(previous);
  return planner.plan(turn);
}

/** A turn as it went out. The next turn has no record yet, so it is planned at the applied budget. */
export function planAsSent(conversation: Conversation, turn: Turn, model: Model): TurnPlan {
  const { request } = turn;
  if (!request) return planTurn(conversation, turn, conversation.budget, model);
  const { budget, sent } = request;
  const style = styleOf(request);
  const recorded = weigh({ conversation, turn, budget, sent, style }, request, 'recorded', model);
  if (!style.isOurs) return { ...recorded, bytes: request.bytes };
  if (recorded.bytes === request.bytes) return recorded;
  return { ...planTurn(conversation, turn, budget, model), basis: 'reconstructed' };
}

/** A turn as its agent wrote it, before the proxy applied a budget. */
export function planAsAsked(conversation: Conversation, turn: Turn, model: Model): TurnPlan {
  const asked = turn.request?.asked;
  if (!asked) return planAsSent(conversation, turn, model);
  const { sent, bytes } = asked;
  const budget = { ...DEFAULT_BUDGET, keep: 'all' } as const;
  const candidate = { conversation, turn, budget, sent, style: styleOf(asked) };
  return { ...weigh(candidate, asked, 'recorded', model), bytes };
}

/** Every turn so far: as sent, or as it would have been under `budget`. */
export function planSession(conversation: Conversation, model: Model, budget?: Budget): TurnPlan[] {
  if (!budget) return conversation.turns.map((turn) => planAsSent(conversation, turn, model));
  return [...planEach(conversation, model, budget)];
}

/** Every turn at the budget that it had, within the limits of another model or provider. */
export function planAgain(conversation: Conversation, model: Model): TurnPlan[] {
  return conversation.turns.map((turn) =>
    turn.request && styleOf(turn.request).isOurs
      ? planTurn(conversation, turn, turn.request.budget, model)
      : planAsSent(conversation, turn, model),
  );
}

/** Every turn as it would have been under `budget`, each planned when it is asked for. */
export function* planEach(conversation: Conversation, model: Model, budget: Budget): Generator<TurnPlan> {
  const imagined = conversationUnder(conversation, budget);
  const planner = new Planner(imagined, budgetFor(model, budget), model);
  for (const turn of imagined.turns) yield planner.plan(turn);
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
