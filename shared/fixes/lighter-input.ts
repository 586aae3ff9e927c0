import { sumOver } from '../budget/selection';
import { base64In, beginsPicture } from '../findings/pasted-base64';
import type { Forecast } from '../forecast/forecast';
import type { Preview } from '../forecast/preview';
import { plural } from '../format';
import { formatSize, type Size } from '../geometry';
import type { Extent, History } from '../log/history';
import { scaled, textCounts, tokenRules } from '../models/tokens';
import { imageTokens } from '../models/vision';
import type { TurnPlan } from '../plan/plan';
import { NO_LOSS, type Proposal } from './fix';

// The fixes that leave every block in its place and make some of them lighter.

/** The size of our own desktops. Nothing smaller is advised, since clicks then begin to miss. */
const SCREEN: Size = { width: 1280, height: 800 };

export interface Lightening {
  proposal: Proposal;
  /** The tokens that it takes out of a request, up to `extent`. */
  spared(row: Forecast, extent: Extent): number;
}

export function* lightened(rows: readonly Forecast[], { spared }: Lightening): Generator<TurnPlan> {
  for (const row of rows) yield { ...row, style: { ...row.style, spared: (extent) => spared(row, extent) } };
}

/** Index n covers the first n amounts. */
function runningTotals(amounts: number[]): number[] {
  let total = 0;
  return [0, ...amounts.map((amount) => (total += amount))];
}

/** The same shape, with no more pixels than `SCREEN`. */
function shrunk({ width, height }: Size): Size {
  const scale = Math.min(1, Math.sqrt((SCREEN.width * SCREEN.height) / (width * height)));
  return { width: Math.round(width * scale), height: Math.round(height * scale) };
}

/** An image whose size is only assumed proves nothing, and is left as it is. */
export function smallerScreenshots({ conversation: { history }, model }: Preview): Lightening | undefined {
  const tier = model.imageTier;
  const savings = history.images.map(({ image: { kind, absence, ref, detail } }) =>
    kind === 'screenshot' && !absence
      ? Math.max(0, imageTokens({ ...ref, detail }, tier) - imageTokens({ ...shrunk(ref), detail }, tier))
      : 0,
  );
  const example = history.images[savings.findLastIndex((tokens) => tokens > 0)]?.image.ref;
  if (!example) return undefined;
  const totals = runningTotals(savings);
  const [from, to] = [formatSize(example), formatSize(shrunk(example))];
  return {
    spared: ({ sent }, extent) => sumOver(sent, totals, extent.images),
    proposal: {
      kind: 'smaller-screenshots',
      title: `Shrink screenshots to ${to}`,
      losses: ['resolution'],
      loses: `The model loses resolution: it sees ${to}, not ${from}, so small text is harder to read.`,
      how: `Resize each screenshot to ${to} before it is sent, tell the computer tool that size, and scale the model’s coordinates back up.`,
    },
  };
}

/** By how much a turn's new text was undercounted, going by reported usage. Base64 is hard to estimate. */
function correctionAt(
  turn: number,
  { conversation: { turns }, conditions: { calibration } }: Preview,
): number {
  const tokensAfter = (number: number): number => turns[number - 1]?.extent.tokens ?? 0;
  const preamble = turn === 1 ? (turns[0]?.envelope.bare.counts.older ?? 0) : 0;
  const added = preamble + tokensAfter(turn) - tokensAfter(turn - 1);
  const missed = calibration.shortfallAfter(turn, true) - calibration.shortfallAfter(turn - 1, true);
  return added > 0 ? Math.max(0, 1 + missed / added) : 1;
}

function runsByBlock({ entries }: History): string[][] {
  return entries.map(({ block }) => base64In(block));
}

/** A pasted picture becomes an image that stays for as long as its text did. Other base64 is left out. */
export function base64AsImages(preview: Preview): Lightening | undefined {
  const {
    conversation: { history },
    model,
  } = preview;
  const runs = runsByBlock(history);
  const all = runs.flat();
  if (all.length === 0) return undefined;
  const { tokenizer } = tokenRules(model.id);
  const asImage = imageTokens(SCREEN, model.imageTier);
  const savingOf = (run: string, turn: number): number => {
    const asText = scaled(textCounts(run).older * correctionAt(turn, preview), tokenizer);
    return Math.max(0, asText - (beginsPicture(run) ? asImage : 0));
  };
  const totals = runningTotals(
    runs.map((own, block) =>
      own.reduce((sum, run) => sum + savingOf(run, history.entries[block]?.turn ?? 1), 0),
    ),
  );
  const pictures = all.filter(beginsPicture).length;
  const others = all.length - pictures;
  const how = [
    pictures > 0 &&
      `Send the ${plural(pictures, 'picture')} in its text as image blocks. Each is counted as ${formatSize(SCREEN)}.`,
    others > 0 && `Put a file’s name in the place of ${plural(others, 'run')} of base64 with no picture.`,
  ];
  return {
    spared: ({ style, turn }, { blocks }) =>
      (totals[blocks] ?? 0) - (totals[turn.start.blocks] ?? 0) - sumOver(style.omitted, totals, blocks),
    proposal: {
      kind: 'base64',
      title: 'Take base64 out of the text',
      ...(others > 0
        ? { losses: ['text'], loses: 'The model loses the encoded data that is no picture.' }
        : NO_LOSS),
      how: how.filter(Boolean).join(' '),
    },
  };
}
