import { marksHeld } from '../bodies/stored-body';
import { type Choice, decide } from '../budget/decide';
import { countOf, includes } from '../budget/selection';
import type { Forecast } from '../forecast/forecast';
import type { Preview } from '../forecast/preview';
import { type Budget, imageBudgetOf } from '../log/options';
import type { TurnPlan } from '../plan/plan';

/** Work that pauses after each turn, so that a window can draw in between. */
export type Steps<Result> = Generator<undefined, Result>;

export function finish<Result>(steps: Steps<Result>): Result {
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}

/** The run, played again with one thing changed. */
export interface Trial {
  /** In dollars. Negative where the change costs more. */
  saving: number;
  rows: Forecast[];
}

/** The budget leaves a request with no reply in it as it is marked, since no other may follow. */
function isOpening({ conversation, turn, style }: TurnPlan): boolean {
  const before = conversation.turns[turn.number - 2];
  return !before || turn.isFresh || includes(style.omitted.slice(-1), before.extent.blocks + 1);
}

/** `plan` with `marks` as `applyBudget` sets them in the body that `own` stands for. */
export function markedLike(own: TurnPlan, plan: TurnPlan, marks: number[]): TurnPlan {
  const held = isOpening(own) ? own.marks : marks;
  const asked = own.style.hourMarks ?? [];
  const isSlow = own.marks.length > 0 && own.marks.every((mark) => asked.includes(mark));
  const hourMarks = isSlow ? [-1, ...held] : asked;
  return { ...plan, marks: held, style: { ...plan.style, marksPreamble: true, hourMarks } };
}

/** The same requests with the same images, and our cache marks. `budget` is the nearest to the agent's rule. */
export function* withOurMarks(plans: Iterable<TurnPlan>, budget: Budget): Generator<TurnPlan> {
  const images = imageBudgetOf(budget);
  let previous: Choice | undefined;
  for (const plan of plans) {
    const { start, extent, number } = plan.turn;
    const blocks = plan.conversation.history.entries;
    const prompt = { blocks, start: start.blocks, end: extent.blocks, unusable: [] };
    // `applyBudget` has only this body to tell the last request by, and what the agent has pruned is gone from it.
    const imagesBefore = countOf(plan.sent, plan.conversation.turns[number - 2]?.extent.images);
    if (previous && imagesBefore < countOf(previous.sent))
      previous = {
        ...previous,
        frontier: decide(prompt, images).frontier,
        editsNext: previous.editsNext && imagesBefore >= images.keep,
      };
    previous = decide(prompt, images, previous);
    yield markedLike(plan, plan, marksHeld(plan, previous.marks));
  }
}

/** Tries changes on one priced run. A saving is the difference between two predictions made the same way. */
export class Trials {
  /** The requests as they went out. */
  readonly record: Forecast[];

  constructor(readonly preview: Preview) {
    this.record = preview.asSent.filter(({ turn }) => turn.request);
  }

  *run(plans: Iterable<TurnPlan>): Steps<Trial> {
    const { preview, record } = this;
    const rows: Forecast[] = [];
    for (const row of preview.simulateEach(plans)) {
      // A session that is being recorded may have grown meanwhile.
      if (rows.push(row) >= record.length) break;
      yield;
    }
    return { saving: (preview.total(record) ?? 0) - (preview.total(rows) ?? 0), rows };
  }
}
