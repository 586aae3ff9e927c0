import { appendFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { BodyLine, differenceFrom, joinPieces, keyOfPiece, type Piece } from '#shared/bodies/pieces';
import { explainFullDisk, ifMissing } from '../files';
import { OWNER_ONLY } from '../home';
import { parseJson } from '../json';
import { sha256 } from './images';

export const BODIES_NAME = 'bodies.jsonl';

/** What a request's event holds, so that a body that has changed since is noticed. */
export function hashOfPieces(pieces: readonly Piece[]): string {
  return sha256(joinPieces(pieces, ({ id }) => id));
}

/** Empty for a session that has none. A broken line is left out. */
export async function readBodies(folder: string): Promise<BodyLine[]> {
  const text = (await readFile(join(folder, BODIES_NAME), 'utf8').catch(ifMissing)) ?? '';
  return text.split('\n').flatMap((line) => BodyLine.safeParse(parseJson(line.trim())).data ?? []);
}

/** Appends another agent's requests to a session's bodies.jsonl. For the holder of its lock. */
export class BodyWriter {
  private latest = { turn: 0, keys: [] as string[] };
  private isTorn = false;

  constructor(private readonly folder: string) {}

  append(turn: number, pieces: Piece[]): void {
    const { turn: follows, keys } = this.latest;
    const line: BodyLine = { turn, follows, pieces: differenceFrom(keys, pieces) };
    const path = join(this.folder, BODIES_NAME);
    try {
      appendFileSync(path, `${this.isTorn ? '\n' : ''}${JSON.stringify(line)}\n`, { mode: OWNER_ONLY.file });
    } catch (error) {
      // A full disk leaves half a line, which would spoil the next one too.
      this.isTorn = true;
      throw explainFullDisk(error, path);
    }
    this.isTorn = false;
    this.latest = { turn, keys: pieces.map(keyOfPiece) };
  }
}
