import { appliedBudget, type Finding, takesMarks } from '../findings/finding';
import { WORTHWHILE } from '../forecast/bargain';
import type { Preview } from '../forecast/preview';
import { formatPercent, formatSum } from '../format';
import { DEFAULT_BUDGET } from '../log/options';
import { contextEdit } from '../models/tokens';
import {
  type Habit,
  marksProposal,
  plansUnder,
  type Tried,
  tryBatches,
  tryClearing,
  tryFewerImages,
  tryMarks,
} from './budgets';
import type { Fix, Proposal } from './fix';
import { base64AsImages, type Lightening, lightened, smallerScreenshots } from './lighter-input';
import { steadyPromptProposal, withSteadyPrompt } from './steady-prompt';
import { type Steps, Trials, withOurMarks } from './trials';

/** What to change about another agent. */
export interface Ranking {
  /** The largest saving first. */
  fixes: Fix[];
  /** In dollars: what a fix must save to be listed. Null where savings cannot be told. */
  threshold: number | null;
  /** Says how to read the list, or why it is empty. */
  verdict: string;
}

function whyUntold(preview: Preview, { costIfCached }: Finding): string | undefined {
  const { unpriced, unseenInput, conversation } = preview;
  const { standsInFor } = conversation.next.envelope.setup;
  if (standsInFor === null) return 'the log names no model';
  if (standsInFor ?? unpriced[0]) return `no price is known for ${standsInFor ?? unpriced[0]}`;
  if (unseenInput) return `the log does not show the input that comes with ${unseenInput}`;
  return costIfCached === undefined ? undefined : 'the log has neither the requests nor their usage';
}

/** A steady prompt saves nothing until something is cached, so marks come with it where they add enough. */
function* trySteadyPrompt(trials: Trials, habit: Habit, threshold: number): Steps<Tried | undefined> {
  const { record } = trials;
  const proposal = steadyPromptProposal(record.map(({ turn }) => turn));
  if (!proposal) return undefined;
  const alone = yield* trials.run(withSteadyPrompt(record));
  if (!habit.takesMarks || habit.isApplied) return { proposal, saving: alone.saving };
  const { saving } = yield* trials.run(withOurMarks(withSteadyPrompt(record), habit.budget));
  if (saving < alone.saving + threshold) return { proposal, saving: alone.saving };
  const { command, code } = marksProposal(habit);
  const title = `${proposal.title}, and turn on caching`;
  const how = `${proposal.how} Then have the proxy or the library set up the caching.`;
  return { proposal: { ...proposal, title, how, command, code }, saving };
}

function* tryLightening(trials: Trials, lightening: Lightening | undefined): Steps<Tried | undefined> {
  if (!lightening) return undefined;
  const { saving } = yield* trials.run(lightened(trials.record, lightening));
  return { proposal: lightening.proposal, saving };
}

function* tryAll(trials: Trials, habit: Habit, threshold: number): Steps<Tried[]> {
  const { preview } = trials;
  const beating = (least: number, ...all: (Tried | undefined)[]): Tried[] =>
    all.flatMap((tried) => (tried && tried.saving >= least + threshold ? tried : []));

  const marks = habit.takesMarks && !habit.isApplied ? yield* tryMarks(trials, habit) : undefined;
  const steady = yield* trySteadyPrompt(trials, habit, threshold);
  // A budget has to earn its place beyond the marks that come with it, or beyond the one in use.
  const inUse = habit.isApplied ? yield* trials.run(plansUnder(trials, habit.budget)) : undefined;
  const floor = Math.max(0, (inUse ?? marks)?.saving ?? 0);
  const forCache = [...beating(0, marks), ...beating(steady?.proposal.command ? floor : 0, steady)];
  // The estimates count the results that the API already clears, so nothing can be told about their weight.
  if (contextEdit(preview.conversation.next.envelope.setup.options, 'clear_tool_uses')) return forCache;
  return [
    ...forCache,
    ...beating(
      floor,
      yield* tryBatches(trials, habit),
      yield* tryFewerImages(trials, habit),
      habit.takesMarks ? yield* tryClearing(trials, habit) : undefined,
    ),
    ...beating(
      0,
      yield* tryLightening(trials, smallerScreenshots(preview)),
      yield* tryLightening(trials, base64AsImages(preview)),
    ),
  ];
}

/** What the requests show to be wrong, whatever it costs. */
function evidentFixes(preview: Preview): Fix[] {
  const proposals: (Proposal | undefined)[] = [
    steadyPromptProposal(preview.conversation.turns),
    base64AsImages(preview)?.proposal,
  ];
  return proposals.flatMap((proposal) => (proposal ? { ...proposal, saving: null, cost: null } : []));
}

function verdictOn({ length }: Fix[]): string {
  if (length === 0)
    return `Nothing worth changing: no fix that was simulated saves both ${formatPercent(WORTHWHILE.share)} of the run’s cost and a cent.`;
  return length === 1
    ? 'The saving is simulated, against the run as it was.'
    : 'Savings are simulated, each fix alone against the run as it was, so they do not add up.';
}

export function* rankFixes(preview: Preview, finding: Finding): Steps<Ranking> {
  const { cost, ourBudget } = finding;
  const untold = whyUntold(preview, finding);
  if (untold || cost === null)
    return {
      fixes: evidentFixes(preview),
      threshold: null,
      verdict: `What a fix would save cannot be told: ${untold}.`,
    };

  const applied = appliedBudget(preview);
  const habit: Habit = {
    budget: applied ?? { ...DEFAULT_BUDGET, ...ourBudget },
    isApplied: applied !== undefined,
    prunesItself: ourBudget.keep !== 'all',
    takesMarks: takesMarks(preview),
    maker: preview.model.maker,
  };
  const threshold = Math.max(WORTHWHILE.dollars, WORTHWHILE.share * cost);
  const tried = yield* tryAll(new Trials(preview), habit, threshold);
  const fixes = tried
    .sort((a, b) => b.saving - a.saving)
    .map(({ proposal, saving }) => ({ ...proposal, saving, cost: cost - saving }));
  return { fixes, threshold, verdict: verdictOn(fixes) };
}

/** As in "$2.45 (86%)". Undefined where the saving cannot be told. */
export function formatSaving({ saving, cost }: Fix): string | undefined {
  if (saving === null || cost === null) return undefined;
  return `${formatSum(saving)} (${formatPercent(saving / (saving + cost))})`;
}
