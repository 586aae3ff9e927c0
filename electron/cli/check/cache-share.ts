import { countOf, formatSelection, selectionOf } from '#shared/budget/selection';
import { isCacheKnown } from '#shared/findings/row-figures';
import type { Forecast } from '#shared/forecast/forecast';
import { missOf } from '#shared/forecast/misses';
import { formatPercent, plural } from '#shared/format';
import { DEFAULT_BUDGET } from '#shared/log/options';
import { reportedInput, totalInput } from '#shared/models/cost';
import { type Failure, placeOf, type Run, type Verdict } from './verdict';

// The cache is judged by the share of the input that it served. Counting misses would fail every agent that elides.

const LIMIT = 'min-cached';
const MOST_RANGES = 4;

function sumOf(numbers: number[]): number {
  return numbers.reduce((sum, number) => sum + number, 0);
}

function readBy({ turn }: Forecast): number {
  return turn.reply?.usage.cacheRead ?? 0;
}

/** The turns with reported usage, but for those on which no marks could have had anything read. */
function couldRead(rows: Forecast[]): Forecast[] {
  const reported = rows.filter(({ turn }) => reportedInput(turn) > 0);
  return reported.filter((row, index) => {
    const before = reported[index - 1];
    if (!before) return false;
    if (readBy(row) > 0) return true;
    // All that precedes the edit is under the minimum, and nothing was written in vain.
    const isEditedEarly = row.editedAt !== undefined && missOf(row)?.cause === 'short';
    return !isEditedEarly && reportedInput(before.turn) >= row.model.minCacheTokens;
  });
}

/** The commonest first. */
function missesIn(rows: Forecast[]): NonNullable<Failure['misses']> {
  const misses: NonNullable<Failure['misses']> = [];
  for (const row of rows) {
    const { cause, detail } = missOf(row) ?? {};
    if (!cause || !detail) continue;
    const known = misses.find((miss) => miss.cause === cause);
    if (known) known.turns.push(row.turn.number);
    else misses.push({ cause, detail, turns: [row.turn.number] });
  }
  return misses.sort((a, b) => b.turns.length - a.turns.length);
}

function nameTurns(turns: number[]): string {
  const ranges = selectionOf(turns);
  const more = ranges.length > MOST_RANGES ? ' and others' : '';
  return `${turns.length > 1 ? 'Turns' : 'Turn'} ${formatSelection(ranges.slice(0, MOST_RANGES))}${more}`;
}

/** What limit is within reach: the images after the oldest one sent are never read, whatever the marks. */
function withOurMarks({ preview }: Run, rows: Forecast[]): string[] {
  if (!preview.model.takesMarks || preview.unseenInput || rows[0]?.style.isOurs) return [];
  const keep = preview.asSent.reduce((most, { sent }) => Math.max(most, countOf(sent)), 0);
  const imagined = preview.whatIf({ ...DEFAULT_BUDGET, keep });
  const usages = rows.flatMap(({ turn }) => imagined[turn.number - 1]?.usage ?? []);
  const share = sumOf(usages.map(({ cacheRead }) => cacheRead)) / sumOf(usages.map(totalInput));
  // Where marks are not the problem, the misses say what is.
  if (!(share > 0)) return [];
  return [`With as many images, Afterimage's caching would read about ${formatPercent(share)}.`];
}

function shortfall(run: Run, rows: Forecast[], allowed: number): Failure[] {
  const input = sumOf(rows.map(({ turn }) => reportedInput(turn)));
  const actual = (100 * sumOf(rows.map(readBy))) / input;
  const below = rows.filter((row) => 100 * readBy(row) < allowed * reportedInput(row.turn));
  const [row] = below;
  if (!row || actual >= allowed) return [];
  if (!rows.some(isCacheKnown)) {
    const cause = 'The cache cannot be judged: this server reports no reads from it. Leave out --min-cached.';
    return [{ limit: LIMIT, ...placeOf({ run, row }), cause }];
  }
  const misses = missesIn(below);
  const cause = [
    // Rounded down, so that it never reads as the limit itself.
    `${Math.floor(10 * actual) / 10}% of the input of ${plural(rows.length, 'turn')} was read from the cache, and the least allowed is ${allowed}%.`,
    ...misses.map(({ turns, detail }) => `${nameTurns(turns)}: ${detail}`),
    ...(misses.length === 0 ? ['The log shows no miss: the rest of the input may be new in each turn.'] : []),
    ...withOurMarks(run, rows),
  ].join(' ');
  return [{ limit: LIMIT, ...placeOf({ run, row }), cause, actual, allowed, misses }];
}

function unreported(run: Run): Failure[] {
  const { asSent, isReported } = run.preview;
  // A first turn is never judged.
  const row = asSent.slice(1).find(({ turn }) => !turn.failure && reportedInput(turn) === 0);
  if (isReported || !row) return [];
  const cause =
    'The cache cannot be judged: no usage was reported. Log the replies too, or run the agent under `check`.';
  return [{ limit: LIMIT, ...placeOf({ run, row }), cause }];
}

/** Each run is held to the share by itself. */
export function judgeCache(runs: Run[], allowed: number): Verdict {
  // Side calls share a session, but no prompt.
  const judged = runs
    .filter(({ preview }) => !preview.conversation.header?.origin?.sideCalls)
    .map((run) => ({ run, rows: couldRead(run.preview.asSent) }));
  const failures = judged.flatMap(({ run, rows }) => [...unreported(run), ...shortfall(run, rows, allowed)]);
  const passedOver = runs.length - judged.filter(({ rows }) => rows.length > 0).length;
  if (failures.length > 0 || passedOver === 0) return { failures, warnings: [] };
  if (passedOver < runs.length)
    return {
      failures,
      warnings: [
        `The cache of ${plural(passedOver, 'conversation')} is not judged: no turn there could have read it.`,
      ],
    };
  const why = "no turn follows one that reported usage above the model's cache minimum";
  const hint = runs.length > 1 ? ' If these requests are one run, add --one-session.' : '';
  return {
    failures: [{ limit: LIMIT, turn: null, cause: `The cache cannot be judged: ${why}.${hint}` }],
    warnings: [],
  };
}
