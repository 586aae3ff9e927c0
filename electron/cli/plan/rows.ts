import { complement, formatSelection, type Selection } from '#shared/budget/selection';
import { describeReasoning, isCacheKnown, notableMisses, shownUsage } from '#shared/findings/row-figures';
import { symptomsOf } from '#shared/findings/symptoms';
import { splitTokens, TOKEN_KINDS } from '#shared/findings/token-split';
import { warningsFor } from '#shared/findings/warnings';
import type { Calibration } from '#shared/forecast/estimate';
import type { Forecast } from '#shared/forecast/forecast';
import { missOf } from '#shared/forecast/misses';
import type { Savings } from '#shared/forecast/savings';
import { formatCount, formatDollars, formatPercent, plural } from '#shared/format';
import { formatKeep } from '#shared/log/options';
import { imagesLeftBehind } from '#shared/log/transcript';
import { reportedInput, totalInput } from '#shared/models/cost';
import { pinnedImages, pinsLeftOut } from '#shared/plan/pins';
import { areBytesExact, bytesSign } from '#shared/plan/style';
import { unseenInput } from '#shared/plan/unseen';
import { clearedPrefix } from '#shared/plan/weights';
import type { Column } from '../output';

function elided({ sent, turn }: Forecast): Selection {
  return complement(sent, turn.extent.images, imagesLeftBehind(turn));
}

/**
 * Gives a function that writes a selection of up to `images` as a JSON list of its numbers. A long
 * session's lists hold millions in all, so each range is cut from one text that is made once.
 */
export function listWriter(images: number): (selection: Selection) => string {
  const numbers = Array.from({ length: images }, (_, index) => `${index + 1},`);
  const text = numbers.join('');
  // Index n is where the number n ends, with its comma.
  const ends = [0];
  for (const number of numbers) ends.push((ends.at(-1) ?? 0) + number.length);
  return (selection) =>
    `[${selection.map(([first, last]) => text.slice(ends[first - 1], (ends[last] ?? 0) - 1)).join(',')}]`;
}

export function rowToJson(
  row: Forecast,
  calibration: Calibration,
  writeList: (selection: Selection) => string,
): string {
  const { turn, budget, sent, bytes, inputTokens, imageTokens, usage, cost, reasoning } = row;
  const figures = JSON.stringify({
    bytes,
    bytesEstimated: areBytesExact(row) ? undefined : true,
    inputTokens,
    imageTokens,
    tokens: splitTokens(row, calibration),
    unseenInput: unseenInput(row),
    keep: budget.keep,
    ...(budget.pins?.length && { pinned: pinnedImages(row), pinsLeftOut: pinsLeftOut(row) }),
    model: row.model.id,
    predicted: usage,
    cost,
    cacheMiss: missOf(row)?.cause,
    reasoning,
    warnings: warningsFor(row).map(({ detail }) => detail),
    symptom: symptomsOf(row)[0],
    reported: reportedInput(row.turn) > 0 ? turn.reply?.usage : undefined,
    evidence: row.style.evidence,
    expectedCleared: clearedPrefix(row)?.results,
    cleared: row.basis === 'recorded' ? turn.reply?.cleared : undefined,
    failure: turn.failure,
    byHand: turn.request?.byHand,
  });
  return `{"turn":${turn.number},"sent":${writeList(sent)},"elided":${writeList(elided(row))},${figures.slice(1)}`;
}

function figure(title: string, cell: (row: Forecast) => string): Column<Forecast> {
  return { title, align: 'right', cell };
}

function describeCleared(row: Forecast): string[] {
  const expected = clearedPrefix(row);
  const reported = row.basis === 'recorded' ? row.turn.reply?.cleared : undefined;
  if (reported)
    return [`The API cleared ${plural(reported.results, 'result')}, ${plural(reported.tokens, 'token')}`];
  return expected
    ? [`≈ ${plural(expected.results, 'result')} cleared, with ${plural(expected.images, 'image')}`]
    : [];
}

function savingColumns({ turns }: Savings): Column<Forecast>[] {
  const asked = figure('Asked', ({ turn }) => {
    const { images = 0, bytes = 0 } = turns[turn.number - 1]?.asked ?? {};
    return `${plural(images, 'image')}, ${formatCount(bytes)} bytes`;
  });
  const saved = figure('≈ Saved so far', ({ turn }) => {
    const cost = turns[turn.number - 1]?.soFar.cost ?? null;
    return cost === null ? 'unknown' : `${cost < 0 ? '−' : ''}${formatDollars(Math.abs(cost))}`;
  });
  return [asked, saved];
}

export function columnsFor(rows: Forecast[], asSent: boolean, savings?: Savings): Column<Forecast>[] {
  const reported = figure('Reported', (row) =>
    reportedInput(row.turn) > 0 ? formatCount(reportedInput(row.turn)) : '',
  );
  const price = figure('Cost', (row) => {
    if (row.cost === null) return '';
    return `${shownUsage(row).isReported ? '' : '≈ '}${formatDollars(row.cost)}`;
  });
  const cached = figure('Cached', (row) => {
    if (!isCacheKnown(row)) return 'unknown';
    const { usage, isReported } = shownUsage(row);
    return `${isReported ? '' : '≈ '}${formatPercent(usage.cacheRead / (totalInput(usage) || 1))}`;
  });
  const notes = (row: Forecast): string[] => [
    ...(row.turn.request?.byHand ? ['By hand, not sent'] : []),
    ...(row.turn.failure ? ['No reply'] : []),
    ...(row.style.evidence === 'inferred' ? ['Inferred'] : []),
    ...(asSent && row.turn.request?.untouched ? ['The original went'] : []),
    ...symptomsOf(row).map(({ label }) => label),
    ...describeCleared(row),
    ...notableMisses(row).map(({ label }) => label),
    ...warningsFor(row).map(({ label }) => label),
  ];
  return [
    figure('Turn', ({ turn }) => String(turn.number)),
    figure('N', ({ budget }) => formatKeep(budget.keep)),
    { title: 'Sent', cell: ({ sent }) => formatSelection(sent) || '-' },
    { title: 'Elided', cell: (row) => formatSelection(elided(row)) || '-' },
    figure('Bytes', (row) => bytesSign(row) + formatCount(row.bytes)),
    figure('≈ Tokens', ({ inputTokens }) => formatCount(inputTokens)),
    ...(asSent ? [reported] : []),
    cached,
    ...(rows.some(({ cost }) => cost !== null) ? [price] : []),
    ...(savings ? savingColumns(savings) : []),
    figure('Reasoning', (row) => describeReasoning(row) ?? ''),
    { title: '', cell: (row) => notes(row).join(', ') },
  ];
}

/** In place of the usual columns, which fill a terminal already. */
export function splitColumns(calibration: Calibration): Column<Forecast>[] {
  return [
    figure('Turn', ({ turn }) => String(turn.number)),
    ...TOKEN_KINDS.map(([kind, name]) =>
      figure(`≈ ${name}`, (row) => formatCount(splitTokens(row, calibration)[kind])),
    ),
    figure('≈ Tokens', ({ inputTokens }) => formatCount(inputTokens)),
  ];
}

/** Past this share, an estimate is no longer "about" what was reported. */
const FAR_OFF = 0.1;

/** What all the requests together are made of. */
export function describeSplit(rows: Forecast[], calibration: Calibration, asSent: boolean): string {
  const splits = rows.map((row) => splitTokens(row, calibration));
  const total = rows.reduce((sum, { inputTokens }) => sum + inputTokens, 0);
  const shares = TOKEN_KINDS.map(([kind, name]) => {
    const tokens = splits.reduce((sum, split) => sum + split[kind], 0);
    return `${name.toLowerCase()} ${formatPercent(tokens / (total || 1))}`;
  });
  const split = `Of about ${plural(total, 'input token')}: ${shares.join(', ')}.`;
  const counts = rows.map(({ turn }) => reportedInput(turn));
  const reported = counts.reduce((sum, count) => sum + count, 0);
  const isFarOff = asSent && !counts.includes(0) && Math.abs(total - reported) > FAR_OFF * reported;
  return isFarOff ? `${split} The API reported ${formatCount(reported)}.` : split;
}
