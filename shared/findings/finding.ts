import { countOf, formatSelection, selectionOf } from '../budget/selection';
import { finish, Trials, withOurMarks } from '../fixes/trials';
import { markedAtTail, type Pruning } from '../forecast/baselines';
import type { Forecast } from '../forecast/forecast';
import { changedPreamble } from '../forecast/misses';
import type { Preview } from '../forecast/preview';
import { formatCount, formatPercent, formatSum, plural } from '../format';
import { type Budget, DEFAULT_BUDGET, formatKeep } from '../log/options';
import { reportedInput } from '../models/cost';
import { caveatsOf } from './caveats';
import { pastedBase64 } from './pasted-base64';
import { type Policy, policyOf } from './policy';
import { countStandIns } from './stand-ins';

/** What another agent's requests show, in words. */
export interface Finding {
  /** Completes "This agent …", as in "keeps the last 2 images". */
  policy: string;
  /** The same as a whole sentence, with what else is known of how it prunes. */
  headline: string;
  /** The turns whose request edited what the one before had sent. */
  cacheBreaks: number[];
  /** In dollars: the session's one total. Null without a price. */
  cost: number | null;
  /** Only for a bare history, which does not show whether the cache was used. `cost` is then without it. */
  costIfCached?: number;
  /** The share of all input that was read from the cache. Absent without reported usage. */
  cachedShare?: number;
  /** The same number of images, sent our way and with our cache marks. Null where that cannot be told. */
  costWithOurMarks: number | null;
  /** The budget which that is for. */
  ourBudget: Pruning;
  /** Sentences on the cache breaks and the two costs. */
  details: string[];
  /** Sentences on what went wrong in the run, such as base64 in text. */
  alerts: string[];
  /** Sentences on what the log cannot tell, and what is assumed instead. */
  caveats: string[];
}

type Verdict = Pick<Finding, 'policy' | 'headline'> & Pick<Policy, 'pruning'>;

const MOST_RANGES = 6;

function nameTurns(numbers: number[]): string {
  const ranges = selectionOf(numbers);
  const more = ranges.length > MOST_RANGES ? ', …' : '';
  return `${numbers.length === 1 ? 'turn' : 'turns'} ${formatSelection(ranges.slice(0, MOST_RANGES))}${more}`;
}

function deletesMessages({ conversation: { history }, style }: Forecast): boolean {
  return style.omitted.some(
    ([first, last]) => history.extentOf(last).results > history.extentOf(first - 1).results,
  );
}

/** Without a request to go by, only the state in which the history was left can be told. */
function describeHistory({ conversation, asSent }: Preview): Verdict {
  const { images } = conversation.history;
  const kept = images.filter(({ image }) => image.absence?.reason !== 'elided').length;
  const isThreaded = asSent.some(({ style }) => style.evidence === 'partial');
  if (kept < images.length) {
    const policy = `has elided ${formatCount(images.length - kept)} of its ${plural(images.length, 'image')}`;
    return { policy, headline: `This agent ${policy}.`, pruning: { keep: kept, batch: 1 } };
  }
  const habit = asSent.some(({ turn }) => turn.isFresh)
    ? 'writes fresh prompts'
    : 'does not log what it sends';
  const policy = isThreaded ? 'leaves its history to the server' : habit;
  const headline = `This agent ${policy}. The log has ${plural(images.length, 'image')}.`;
  return { policy, headline, pruning: { keep: 'all', batch: 1 } };
}

function describeRequests(seen: Forecast[], only: Forecast): Verdict {
  const { words, pruning } = policyOf(seen);
  const worded = pruning.keep === 'all' ? countStandIns(only.conversation.history) : 0;
  if (worded > 0) {
    const policy = `has text in the place of ${plural(worded, 'screenshot')}`;
    return { policy, headline: `This agent ${policy}. Whether it elides them cannot be told.`, pruning };
  }
  const manner = seen.some(deletesMessages) ? ' It deletes old tool calls and their results.' : '';
  return { policy: words, headline: `This agent ${words}.${manner}${basisOf(seen, only, pruning)}`, pruning };
}

/** An agent that has not elided yet may still do so in a longer run. */
function basisOf(seen: Forecast[], only: Forecast, { keep }: Pruning): string {
  if (seen.length === 1)
    return ` That is judged from one request, which sends ${formatCount(countOf(only.sent))} of ${plural(only.turn.extent.images, 'image')}.`;
  if (seen.at(-1)?.turn.isFresh) return '';
  const most = seen.at(-1)?.turn.extent.images ?? 0;
  return keep === 'all' && most > 0
    ? ` That holds as far as the log goes: up to ${plural(most, 'image')}.`
    : '';
}

const CHANGES = {
  model: 'the model changes',
  tools: 'the tools change',
  system: 'the system prompt changes',
};

/** What a request changed ahead of its messages, which leaves nothing of the cache. */
function changedSetting({ conversation, turn }: Forecast): string | undefined {
  const before = conversation.turns[turn.number - 2];
  const changed = before && changedPreamble(before, turn);
  return changed && CHANGES[changed];
}

function describeCauses(breaks: Forecast[]): string {
  const turns = new Map<string, number[]>();
  for (const row of breaks) {
    const cause =
      changedSetting(row) ?? (row.turn.isFresh ? 'a fresh prompt is written' : 'the history is edited');
    turns.set(cause, [...(turns.get(cause) ?? []), row.turn.number]);
  }
  return [...turns].map(([cause, numbers]) => `${cause} at ${nameTurns(numbers)}`).join('; ');
}

function cachedShareOf({ conversation: { turns } }: Preview): number | undefined {
  const input = turns.reduce((sum, turn) => sum + reportedInput(turn), 0);
  return input > 0
    ? turns.reduce((sum, { reply }) => sum + (reply?.usage.cacheRead ?? 0), 0) / input
    : undefined;
}

/** Whether any request asks for the cache at all. */
export function usesCache(rows: readonly Forecast[]): boolean {
  return rows.some(({ marks, style }) => marks.length > 0 || style.marksPreamble);
}

/** Whether our cache marks mean anything to the models that the requests went to. */
export function takesMarks({ asSent }: Preview): boolean {
  return asSent.every(({ model, turn }) => model.takesMarks && !turn.envelope.setup.standsInFor);
}

/** The budget with which the proxy changed the last request, if it did. */
export function appliedBudget({ conversation }: Preview): Budget | undefined {
  const request = conversation.turns.at(-1)?.request;
  return request?.asked && request.budget;
}

/** A request with the images that its agent chose, whatever the proxy then did. */
function asAsked(row: Forecast): Forecast {
  const asked = row.turn.request?.asked;
  return asked ? { ...row, sent: asked.sent } : row;
}

function describeCache(
  seen: Forecast[],
  breaks: Forecast[],
  cachedShare: number | undefined,
  needsMarks: boolean,
): string[] {
  if (seen.length === 0) return [];
  const isCached = usesCache(seen) || !needsMarks;
  const edits =
    breaks.length > 0
      ? `${plural(breaks.length, isCached ? 'cache break' : 'edit')} in ${plural(seen.length, 'request')}: ${describeCauses(breaks)}.`
      : `None of its ${plural(seen.length, 'request')} edits the one before.`;
  return [
    ...(isCached ? [] : ['It does not ask for caching, so it has no cache to read or to break.']),
    ...(seen.length > 1 ? [edits] : []),
    ...(cachedShare === undefined
      ? []
      : [`${formatPercent(cachedShare)} of its input was read from the cache.`]),
  ];
}

type Costs = Pick<Finding, 'cost' | 'costIfCached' | 'costWithOurMarks'> & { sentences: string[] };

/** A history says neither how it was cached, nor for how long an image that it has lost was sent. */
function costsOfHistory(preview: Preview, cost: number): Costs {
  const costIfCached = Math.min(
    cost,
    preview.total(preview.simulate(preview.asSent.map(markedAtTail))) ?? cost,
  );
  const hasLostImages = preview.conversation.history.images.some(
    ({ image }) => image.absence?.reason === 'elided',
  );
  const sentences = [
    `The log does not show what the run cost: about ${formatSum(costIfCached)} if it used the cache, and ${formatSum(cost)} if not.`,
    ...(hasLostImages ? ['Both take it that each elided image was sent only once.'] : []),
  ];
  return { cost, costIfCached, costWithOurMarks: null, sentences };
}

function costsOf(preview: Preview, budget: Budget): Costs {
  const { conversation, asSent, isReported, unseenInput } = preview;
  const cost = preview.total();
  if (cost === null) return { cost, costWithOurMarks: null, sentences: [] };
  if (!isReported && asSent.every(({ style }) => style.evidence === 'inferred'))
    return costsOfHistory(preview, cost);

  const isStandIn = conversation.next.envelope.setup.standsInFor !== undefined;
  const theirs = `${isStandIn ? 'As if sent to Claude, the' : 'The'} run cost ${isReported ? '' : 'about '}${formatSum(cost)}.`;
  if (!takesMarks(preview) || appliedBudget(preview))
    return { cost, costWithOurMarks: null, sentences: [theirs] };
  if (unseenInput) {
    const doubt = `What Afterimage’s caching would change cannot be told: the log does not show the input that comes with ${unseenInput}.`;
    return { cost, costWithOurMarks: null, sentences: [`${theirs} ${doubt}`] };
  }
  const trials = new Trials(preview);
  const ours = cost - finish(trials.run(withOurMarks(trials.record, budget))).saving;
  const pinned = budget.pins ? ' with the first image pinned' : '';
  const batches = budget.batch > 1 ? ` in batches of ${budget.batch}` : '';
  const comparison = `With Afterimage’s caching, at N = ${formatKeep(budget.keep)}${batches}${pinned}, it would cost about ${formatSum(ours)}.`;
  return { cost, costWithOurMarks: ours, sentences: [`${theirs} ${comparison}`] };
}

function alertsOf({ conversation: { history, turns } }: Preview): string[] {
  const lengths = turns.map((turn, index) => pastedBase64(history, turn, turns[index - 1]));
  const guilty = lengths.flatMap((length, index) => (length > 0 ? index + 1 : []));
  if (guilty.length === 0) return [];
  const total = lengths.reduce((sum, length) => sum + length);
  return [
    `${plural(total, 'character')} of base64 were pasted into text, at ${nameTurns(guilty)}. No image budget can reach them, and they are billed as text. Send them as image blocks.`,
  ];
}

export function findingOf(preview: Preview): Finding {
  const { asSent } = preview;
  const seen = asSent.filter(({ style }) => style.evidence === 'seen');
  const first = asSent.some(({ style }) => style.evidence === 'partial') ? undefined : seen[0];
  const applied = appliedBudget(preview);
  const { pruning, policy, headline } = first
    ? describeRequests(seen.map(asAsked), asAsked(first))
    : describeHistory(preview);
  const breaks = seen.slice(1).filter(({ editedAt }) => editedAt !== undefined);

  const { sentences, ...costs } = costsOf(preview, { ...DEFAULT_BUDGET, ...pruning });
  const cachedShare = cachedShareOf(preview);
  return {
    policy,
    headline: applied
      ? `The proxy holds each request to N = ${formatKeep(applied.keep)}. ${headline}`
      : headline,
    cacheBreaks: breaks.map(({ turn }) => turn.number),
    ...costs,
    cachedShare,
    ourBudget: pruning,
    details: [...describeCache(seen, breaks, cachedShare, takesMarks(preview)), ...sentences],
    alerts: alertsOf(preview),
    caveats: caveatsOf(preview),
  };
}
