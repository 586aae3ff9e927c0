import { z } from 'zod';
import { Count, ImageRef } from '../log/content';

// Another agent's requests, as they lie in bodies.jsonl. Each is JSON text cut into pieces, and a line holds
// only the pieces that the line before lacks, so that a growing history takes linear room.

/** Some JSON text, or an image whose base64 stands there. */
export const Piece = z.union([z.string(), ImageRef]);
export type Piece = z.infer<typeof Piece>;

export const BodyLine = z.object({
  turn: Count,
  /** The turn of the line that it copies from, or 0. */
  follows: Count,
  /** A pair is a run of that line's pieces. */
  pieces: z.array(z.union([z.tuple([Count, Count]), Piece])),
});
export type BodyLine = z.infer<typeof BodyLine>;

/** JSON text never holds a raw NUL, so no text is taken for an image. */
export function keyOfPiece(piece: Piece): string {
  return typeof piece === 'string' ? piece : `\0${piece.id}`;
}

/** Cuts after each object in a list and each line of a text, so that an edit spoils only its own piece. */
export function cutText(json: string): string[] {
  return json.match(/.+?(?:\},|\\n|$)/gs) ?? [];
}

/** `pieces`, with those that `before` has as runs of it: where each starts, and its length. */
export function differenceFrom(before: readonly string[], pieces: readonly Piece[]): BodyLine['pieces'] {
  const places = new Map<string, number[]>();
  for (const [place, key] of before.entries()) {
    if (!places.get(key)?.push(place)) places.set(key, [place]);
  }
  const steps: BodyLine['pieces'] = [];
  let next = 0;
  for (const piece of pieces) {
    const key = keyOfPiece(piece);
    const found = before[next] === key ? [next] : places.get(key);
    const place = found?.find((each) => each >= next) ?? found?.at(-1);
    const run = steps.at(-1);
    if (place === undefined) steps.push(piece);
    else if (Array.isArray(run) && place === next) run[1]++;
    else steps.push([place, 1]);
    if (place !== undefined) next = place + 1;
  }
  return steps;
}

/** Undefined if the turn's line, or one that it rests on, is missing. */
export function piecesOfTurn(lines: readonly BodyLine[], turn: number): Piece[] | undefined {
  let [pieces, latest]: [Piece[], number] = [[], 0];
  for (const line of lines) {
    if (line.follows !== latest && line.follows !== 0) continue;
    const before = pieces;
    pieces = [];
    for (const step of line.pieces) {
      const run = Array.isArray(step) ? before.slice(step[0], step[0] + step[1]) : [step];
      for (const piece of run) pieces.push(piece);
    }
    latest = line.turn;
    if (latest === turn) return pieces;
  }
  return undefined;
}

export function joinPieces(pieces: readonly Piece[], base64Of: (ref: ImageRef) => string): string {
  return pieces.map((piece) => (typeof piece === 'string' ? piece : base64Of(piece))).join('');
}
