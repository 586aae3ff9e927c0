import type { RunFigures } from '#shared/compare/figures';
import { NEGLIGIBLE } from '#shared/forecast/cost-curve';
import type { Forecast } from '#shared/forecast/forecast';
import type { Preview } from '#shared/forecast/preview';
import { formatCount } from '#shared/format';
import { type Budget, sameBudget } from '#shared/log/options';
import type { SessionOverview } from '#shared/log/overview';
import { formatRange } from '#shared/plan/least';
import { breakEven } from '../../insights/cost/break-even';

// One run's cost, scaled to a month of such runs and set against another way of making it.

const DAYS_IN_MONTH = 30;
/** One run tells no more than two digits about thousands of them. */
const DOLLARS = new Intl.NumberFormat('en-US', { maximumSignificantDigits: 2 });

/** A way of making a run, and what the whole run costs that way. */
export interface Way {
  name: string;
  /** In dollars. Null without a price. */
  cost: number | null;
}

export interface Contrast {
  ours: Way;
  /** Without one, there is only our own cost to scale. */
  baseline?: Way;
  isSimulated: boolean;
  /** How the run that ours is priced from went, as from `shortfallOf`. */
  shortfall?: string;
  baselineShortfall?: string;
  /** Whether ours sends other images than the run did, so that nobody knows how it would end. */
  isUntried?: boolean;
  /** Whether ours sends no image at all. */
  isBlind?: boolean;
}

/** Reads "At 1,000 runs a day, {subject} costs {amount} {against}". */
export interface Projection {
  subject: string;
  amount: string;
  against: string;
  /** Only where it costs less, was tried, and is not known to have fallen short. */
  isSaving: boolean;
  basis: string;
  warning?: string;
}

type Ending = Pick<RunFigures, 'outcome' | 'check' | 'judge'>;

/** Completes "The run …". Undefined where nothing is known against it. */
function shortfallOf({ outcome, check, judge }: Ending): string | undefined {
  if (outcome === 'running') return 'is not over yet';
  if (check === 'fail') return 'failed its check';
  if (judge === 'fail') return 'was judged to have failed';
  if (outcome === 'failed') return 'failed';
  return outcome && outcome !== 'finished' ? 'did not finish' : undefined;
}

function formatMonthly(perRun: number, runsPerDay: number): string {
  const dollars = Math.abs(perRun) * runsPerDay * DAYS_IN_MONTH;
  return dollars < 1 ? 'under $1' : `$${DOLLARS.format(dollars)}`;
}

function warningOf(contrast: Contrast, isLess: boolean): string | undefined {
  const { shortfall, baseline, baselineShortfall, isUntried, isBlind } = contrast;
  if (isBlind && isUntried) return 'Not tried: the model would never see the screen.';
  if (shortfall) return `This run ${shortfall}${isLess ? ', so that is not a saving to count on' : ''}.`;
  if (baseline && baselineShortfall) return `Note that ${baseline.name} ${baselineShortfall}.`;
  return isUntried && isLess ? 'Not tried: with other images, the run may fail.' : undefined;
}

/** Undefined where a price is unknown. */
export function project(contrast: Contrast, runsPerDay: number): Projection | undefined {
  const { ours, baseline, isSimulated, shortfall, isUntried } = contrast;
  if (ours.cost === null || baseline?.cost === null) return undefined;
  const gap = ours.cost - (baseline?.cost ?? 0);
  const isLess = gap <= -NEGLIGIBLE;
  const monthly = `${formatMonthly(gap, runsPerDay)} a month`;
  const [amount, against] = !baseline
    ? [monthly, '']
    : Math.abs(gap) < NEGLIGIBLE
      ? ['the same', `as ${baseline.name}`]
      : [`${monthly} ${isLess ? 'less' : 'more'}`, `than ${baseline.name}`];
  return {
    subject: ours.name,
    amount,
    against,
    isSaving: isLess && !shortfall && !isUntried,
    basis: `${isSimulated ? 'Simulated' : 'From reported usage'}, for ${DAYS_IN_MONTH} days of runs like this one.`,
    warning: warningOf(contrast, isLess),
  };
}

/** The baseline of a budget: the same screenshots, with none elided. */
export function everyImage(preview: Preview, diff: boolean): Way {
  const { budget } = preview.conversation;
  const rows = preview.whatIf({ ...budget, diff, keep: 'all', batch: 1, pins: [], serverClearing: false });
  const isCut = rows.some(({ limitedBy }) => limitedBy);
  return {
    name: isCut ? 'sending all the images that the API takes' : 'sending every image',
    cost: preview.fromTurnOne(rows),
  };
}

function nameOf(budget: Budget): string {
  // The newest image takes its place before any pin.
  const pins = budget.keep === 'all' ? 0 : Math.min(budget.pins?.length ?? 0, budget.keep - 1);
  return `N = ${formatRange(budget)}${pins > 0 ? ` with ${pins} pinned` : ''}`;
}

/** Where every image is cheaper only because the run is short, says how long a run turns that round. */
export function describeLongerRuns(preview: Preview, budget: Budget): string | undefined {
  const race = breakEven(preview, budget, 'all');
  if (race.kind !== 'extrapolated') return undefined;
  return `On runs of over about ${formatCount(race.turn)} turns, ${nameOf(budget)} costs less.`;
}

/** The slider's budget, or else the run as it was sent. A fork counts from turn 1, as its baseline does. */
export function contrastOfBudget(
  session: SessionOverview,
  preview: Preview,
  { whatIf, shown }: { whatIf?: Budget; shown: Forecast[] },
  all: Way,
): Contrast | undefined {
  const { turns, budget } = preview.conversation;
  if (session.awaitsTask || preview.unseenInput || !turns.some((turn) => preview.isBilled(turn)))
    return undefined;
  const { origin, state, outcome = null, check, verdict } = session;
  const wasSentUnder = (wanted: Budget): boolean =>
    !origin && turns.every(({ request }) => request && sameBudget(request.budget, wanted));
  const named = whatIf ?? (wasSentUnder(budget) ? budget : undefined);
  const asSent = { name: 'the run as it was sent', cost: preview.fromTurnOne(preview.asSent) };

  function baseline(): Way | undefined {
    // Another agent places its own cache marks, so only its own requests are a fair match. A bare history has none.
    if (origin && !whatIf) return undefined;
    if (turns.some(({ request }) => request?.foreign && request.foreign.evidence !== 'inferred'))
      return asSent;
    if (named?.keep !== 'all') return all;
    return origin || wasSentUnder(named) ? undefined : asSent;
  }

  const against = baseline();
  const isReported = preview.isReported && !session.scripted && !session.replay;
  return {
    ours: { name: named ? nameOf(named) : asSent.name, cost: preview.fromTurnOne(shown) },
    baseline: against,
    isSimulated: !isReported || Boolean(whatIf ?? against),
    shortfall: shortfallOf({
      outcome: state === 'running' ? state : outcome,
      check: check?.result,
      judge: verdict?.result,
    }),
    isUntried: whatIf && !wasSentUnder(whatIf),
    isBlind: named?.keep === 0,
  };
}

/** Two runs of one task, each from turn 1, since a fork's own bill leaves out the turns that it inherited. */
export function contrastOfRuns(ours: RunFigures, theirs: RunFigures, theirName: string): Contrast {
  return {
    ours: { name: 'this run', cost: ours.wholeCost },
    baseline: { name: theirName, cost: theirs.wholeCost },
    isSimulated: [ours, theirs].some(({ basis }) => basis !== 'reported'),
    shortfall: shortfallOf(ours),
    baselineShortfall: shortfallOf(theirs),
  };
}
