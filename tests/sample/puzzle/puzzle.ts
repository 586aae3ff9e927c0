import { readFileSync } from 'node:fs';

export type Cell = { row: number; column: number };
export type Pixel = [x: number, y: number];

/** The page that the scripted model writes. The picture and layout below are read from it. */
export const PAGE = readFileSync(new URL('puzzle.html', import.meta.url), 'utf8');

function fromPage(pattern: RegExp): string {
  const found = pattern.exec(PAGE)?.[1];
  if (!found) throw new Error(`puzzle.html has nothing like ${pattern}.`);
  return found;
}

/** A string for each row: a letter is a colour, and a dot is empty. */
export const PICTURE = fromPage(/ART = `([^`]+)`/)
  .trim()
  .split('\n');

// The game is played in full screen, where the page's pixels are the screen's.
const LEFT = Number(fromPage(/LEFT = (\d+)/));
const TOP = Number(fromPage(/TOP = (\d+)/));
const CELL = Number(fromPage(/CELL = (\d+)/));

export function isInked({ row, column }: Cell): boolean {
  return PICTURE[row]?.[column] !== '.';
}

export function centreOf({ row, column }: Cell): Pixel {
  return [LEFT + (column + 0.5) * CELL, TOP + (row + 0.5) * CELL];
}
