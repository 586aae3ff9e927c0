import { type BodyLine, joinPieces, piecesOfTurn } from '#shared/bodies/pieces';
import type { StoredBody } from '#shared/bodies/stored-body';
import { sumOver } from '#shared/budget/selection';
import { base64Count, base64In } from '#shared/findings/pasted-base64';
import type { Forecast } from '#shared/forecast/forecast';
import { readBodies } from '../../store/content/bodies';
import { parseJson } from '../../store/json';
import type { Run } from './verdict';

/** Where each API keeps base64 that is not text: pictures, files and sealed reasoning. */
const NOT_TEXT = /^(data|bytes|url|image_url|file_data|encrypted_\w+|\w*signature)$/i;
/** Counts as one picture, wherever it stands, so that no image is read. */
const STAND_IN = `iVBORw0KGgo${'A'.repeat(60)}`;

function countIn(value: unknown): number {
  if (typeof value === 'string') return base64Count(value);
  if (typeof value !== 'object' || value === null) return 0;
  return Object.entries(value).reduce(
    (sum, [key, item]) => sum + (NOT_TEXT.test(key) ? 0 : countIn(item)),
    0,
  );
}

function countInBody(lines: BodyLine[], turn: number): number | undefined {
  const text = joinPieces(piecesOfTurn(lines, turn) ?? [], () => STAND_IN);
  const { sent, translated = sent } = (parseJson(text) ?? {}) as Partial<StoredBody>;
  return translated && countIn(translated);
}

/** For each request of a run, how many stretches of base64 its text holds. */
export async function countPasted({ folder, preview }: Run): Promise<number[]> {
  const totals = [0];
  for (const { block } of preview.conversation.history.entries)
    totals.push((totals.at(-1) ?? 0) + base64In(block).length);
  const inHistory = ({ turn: { start, extent, envelope }, style }: Forecast): number =>
    base64Count(envelope.setup.system) +
    sumOver([[start.blocks + 1, extent.blocks]], totals) -
    sumOver(style.omitted, totals, extent.blocks);

  const counts = preview.asSent.map(inHistory);
  if (!counts.some(Boolean)) return counts;
  // The history keeps a text as it first came. Only the body shows whether the agent has since cut it.
  const lines = await readBodies(folder);
  return preview.asSent.map(({ turn, style }, index) => {
    const count = counts[index] ?? 0;
    const inBody = count > 0 && style.evidence === 'seen' ? countInBody(lines, turn.number) : undefined;
    return Math.min(count, inBody ?? count);
  });
}
