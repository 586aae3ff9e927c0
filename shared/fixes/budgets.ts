import { budgetSnippet, type Client, proxyCommand } from '../app/snippet';
import { batchOf } from '../budget/images';
import { countOf, includes } from '../budget/selection';
import { showsForgetting } from '../findings/symptoms';
import type { Forecast } from '../forecast/forecast';
import { formatCount, plural } from '../format';
import { type Budget, DEFAULT_BUDGET, imageBudgetOf } from '../log/options';
import { clearingField } from '../log/wire';
import type { Maker } from '../models/makers';
import { planEach, type TurnPlan } from '../plan/plan';
import { type Fix, type Loss, NO_LOSS, type Proposal } from './fix';
import { markedLike, type Steps, type Trial, type Trials, withOurMarks } from './trials';

// The fixes that are a budget, and so can be previewed on the slider.

/** A proposal with what it was found to save. */
export interface Tried {
  proposal: Proposal;
  saving: number;
}

/** How an agent chooses its images now. */
export interface Habit {
  /** The nearest budget of ours. */
  budget: Budget;
  /** Whether the proxy applies that budget already. */
  isApplied: boolean;
  takesMarks: boolean;
  maker: Maker;
  /** Whether its own code elides, so that a budget after it would not see the older images. */
  prunesItself: boolean;
}

/** No fix leaves the model fewer recent images, or tool results, than our own default does. */
const FEWEST = 3;
const CLIENT_OF: Partial<Record<Maker, Client>> = { anthropic: 'anthropic', openai: 'openai' };
const BATCHES = [1, 2, 3, 5, 10, 20, 40];

function applying(
  { keep, batch, pins }: Budget,
  { maker }: Habit,
  first = '',
): Pick<Fix, 'how' | 'command' | 'code'> {
  const options = { keep, batch, pins };
  const client = CLIENT_OF[maker];
  return {
    how: `${first}Run the agent behind the proxy${client ? ', or give its client the library' : ''}.`,
    command: proxyCommand(options),
    code: client && budgetSnippet(options, client),
  };
}

function inPlaceOf({ prunesItself }: Habit): string {
  return prunesItself ? 'Stop the agent from removing images itself, so that the budget sees them all. ' : '';
}

function droppedThinking(rows: readonly Forecast[]): number {
  return rows.reduce((sum, { reasoning }) => sum + reasoning.dropped, 0);
}

function mostSent(rows: readonly Forecast[]): number {
  return rows.reduce((most, { sent }) => Math.max(most, countOf(sent)), 0);
}

/** How many of the newest images a budget sends once it is full: at the least, and at the most. */
function recentUnder(budget: Budget): [fewest: number, most: number] {
  const images = imageBudgetOf(budget);
  const most = images.keep - (images.pins?.length ?? 0);
  return [most - batchOf(images) + 1, most];
}

function lossesOf(
  record: readonly Forecast[],
  { rows }: Trial,
  budget: Budget,
): Pick<Fix, 'losses' | 'loses'> {
  const inSomeTurn = (isWorse: (row: Forecast, was: Forecast) => boolean): boolean =>
    record.some((was, index) => isWorse(rows[index] ?? was, was));
  const [fewest, most] = recentUnder(budget);
  const recent = `the last ${fewest < most ? `${fewest} to ${most}` : most}`;
  const found: [Loss, string][] = [];
  if (inSomeTurn((row, was) => countOf(row.sent) < countOf(was.sent))) {
    const seen = budget.pins?.length ? `the first and ${recent}` : recent;
    found.push([
      'images',
      `The model loses older images: it sees ${seen}, not up to ${formatCount(mostSent(record))}.`,
    ]);
  }
  const [last, was] = [rows.at(-1), record.at(-1)];
  if (last && was && includes(was.sent, 1) && !includes(last.sent, 1))
    found.push(['first-image', 'The first image goes too; --pin first would keep it.']);
  if (droppedThinking(rows) > droppedThinking(record))
    found.push(['reasoning', 'Each elision makes the API drop the reasoning that came after the image.']);
  if (found.length === 0) return NO_LOSS;
  return { losses: found.map(([loss]) => loss), loses: found.map(([, words]) => words).join(' ') };
}

export function* plansUnder({ preview, record }: Trials, budget: Budget): Generator<TurnPlan> {
  for (const plan of planEach(preview.conversation, preview.model, budget))
    yield preview.model.takesMarks
      ? markedLike(record[plan.turn.number - 1] ?? plan, plan, plan.marks)
      : plan;
}

/** The planner stays within the API's limits by itself, and the proxy does not, so a budget that needs that is out. */
function* cheapestOf(trials: Trials, budgets: Budget[]): Steps<(Trial & { budget: Budget }) | undefined> {
  let best: (Trial & { budget: Budget }) | undefined;
  for (const budget of budgets) {
    const trial = yield* trials.run(plansUnder(trials, budget));
    if (trial.saving > (best?.saving ?? 0) && !trial.rows.some(({ limitedBy }) => limitedBy))
      best = { ...trial, budget };
  }
  return best;
}

/** Budgets that always send the newest `recent` images, and whatever is pinned. */
function inBatches(recent: number, { pins }: Budget): Budget[] {
  return BATCHES.map((batch) => ({
    ...DEFAULT_BUDGET,
    keep: recent + (pins?.length ?? 0) + batch - 1,
    batch,
    pins,
  }));
}

export function marksProposal(habit: Habit): Proposal {
  const { budget } = habit;
  return { kind: 'marks', title: 'Turn on caching', ...NO_LOSS, ...applying(budget, habit), budget };
}

export function* tryMarks(trials: Trials, habit: Habit): Steps<Tried> {
  const { saving } = yield* trials.run(withOurMarks(trials.record, habit.budget));
  const hasMarks = trials.record.some(({ marks }) => marks.length > 0);
  return {
    saving,
    proposal: { ...marksProposal(habit), ...(hasMarks && { title: 'Cache the part that stays the same' }) },
  };
}

/** Images pile up above what the agent keeps, and then go together. */
export function* tryBatches(trials: Trials, habit: Habit): Steps<Tried | undefined> {
  if (habit.budget.keep === 'all' || habit.budget.keep === 0) return undefined;
  const larger = inBatches(recentUnder(habit.budget)[0], habit.budget).filter(
    ({ batch }) => batch > habit.budget.batch,
  );
  // A batch that this run never fills says nothing about batches: it sends everything.
  const images = trials.preview.conversation.history.images.length;
  const filled = larger.filter(({ keep }) => Number(keep) < images);
  const everything: Budget[] = filled.length < larger.length ? [{ ...DEFAULT_BUDGET, keep: 'all' }] : [];
  const best = yield* cheapestOf(trials, [...filled, ...everything]);
  if (!best) return undefined;
  const { budget, saving } = best;
  if (budget.keep === 'all') {
    const why = `For a run of this length, with ${plural(images, 'image')}, that is cheaper than any batch that was tried. A longer run may need a budget. `;
    return {
      saving,
      proposal: {
        kind: 'all-images',
        title: `Send all images${habit.takesMarks ? ', with caching' : ''}`,
        ...lossesOf(trials.record, best, budget),
        ...applying(budget, habit, why + inPlaceOf(habit)),
        budget,
      },
    };
  }
  return {
    saving,
    proposal: {
      kind: 'batches',
      title: `Elide ${budget.batch} images at a time, with N = ${budget.keep}`,
      ...lossesOf(trials.record, best, budget),
      ...applying(budget, habit, inPlaceOf(habit)),
      budget,
    },
  };
}

export function* tryFewerImages(trials: Trials, habit: Habit): Steps<Tried | undefined> {
  if (showsForgetting(trials.preview.conversation)) return undefined;
  const most = Math.min(mostSent(trials.record), imageBudgetOf(habit.budget).keep);
  const smaller = inBatches(FEWEST, habit.budget).filter(({ keep }) => Number(keep) < most);
  const best = yield* cheapestOf(trials, smaller);
  if (!best) return undefined;
  const { budget, saving } = best;
  const batches = budget.batch > 1 ? `, eliding ${budget.batch} at a time` : '';
  return {
    saving,
    proposal: {
      kind: 'fewer-images',
      title: `Send at most ${plural(Number(budget.keep), 'image')}${batches}`,
      ...lossesOf(trials.record, best, budget),
      ...applying(budget, habit, inPlaceOf(habit)),
      budget,
    },
  };
}

export function* tryClearing(trials: Trials, habit: Habit): Steps<Tried | undefined> {
  const { history } = trials.preview.conversation;
  if (history.extent.results <= FEWEST || showsForgetting(trials.preview.conversation)) return undefined;
  const best = yield* cheapestOf(trials, [{ ...DEFAULT_BUDGET, keep: FEWEST, serverClearing: true }]);
  if (!best) return undefined;
  const holdsImage = (block = -1): boolean => history.entries[block]?.block.type === 'tool_result';
  const clearsFirst = holdsImage(history.image(1)?.block) && includes(trials.record.at(-1)?.sent ?? [], 1);
  const clearsImages = history.images.some(({ block }) => holdsImage(block));
  const images = clearsImages ? `, text and images alike${clearsFirst ? ', the first image too' : ''}` : '';
  const first = [
    habit.isApplied ? 'Run the agent without the proxy’s budget, which would change what is cached. ' : '',
    habit.prunesItself ? 'Stop the agent from removing images itself. ' : '',
  ].join('');
  return {
    saving: best.saving,
    proposal: {
      kind: 'clearing',
      title: 'Have the API clear old tool results',
      losses: [
        'results',
        ...(clearsImages ? ['images' as const] : []),
        ...(clearsFirst ? ['first-image' as const] : []),
      ],
      loses: `The model loses all tool results but the last ${FEWEST}${images}.`,
      how: `${first}Mark the system prompt, and the last block before the oldest of those ${FEWEST} results, in place of any other cache mark. Add the beta context-management-2025-06-27, and this to each body.`,
      code: JSON.stringify(clearingField(FEWEST)).slice(1, -1),
      budget: best.budget,
    },
  };
}
