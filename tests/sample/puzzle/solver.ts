import { type Cell, isInked, PICTURE } from './puzzle';

interface Line {
  kind: 'row' | 'column';
  index: number;
  cells: Cell[];
  clue: number[];
}

/** One click or drag, with what a player could see when making it. */
export interface Stroke {
  line: Line;
  first: Cell;
  last: Cell;
  /** False when the cells are ruled out. */
  paints: boolean;
  /** How many ways the line's clue could still be laid out. */
  layouts: number;
  /** The line's cells before the stroke. */
  seen: { painted: number; ruledOut: number };
  completesLine: boolean;
  /** The page's progress before the stroke. */
  percent: number;
}

const ROWS = PICTURE.map((letters, row) => [...letters].map((_, column): Cell => ({ row, column })));
const CELLS = ROWS.flat();
const INKED = CELLS.filter(isInked);
const COLUMNS = (ROWS[0] ?? []).map(({ column }) => CELLS.filter((cell) => cell.column === column));
const LINES = [...ROWS.map(lineOf('row')), ...COLUMNS.map(lineOf('column'))];

function lineOf(kind: Line['kind']) {
  return (cells: Cell[], index: number): Line => {
    const clue = runsIn(cells, isInked).map((run) => run.length);
    return { kind, index, cells, clue };
  };
}

function runsIn(cells: Cell[], belongs: (cell: Cell, at: number) => boolean): Cell[][] {
  const runs: Cell[][] = [[]];
  cells.forEach((cell, at) => {
    if (belongs(cell, at)) runs.at(-1)?.push(cell);
    else runs.push([]);
  });
  return runs.filter((run) => run.length > 0);
}

/** Every way to lay out a clue in `length` cells. */
function layOut([run, ...rest]: number[], length: number): boolean[][] {
  if (run === undefined) return [Array(length).fill(false)];
  const layouts: boolean[][] = [];
  for (let gap = 0; gap + run <= length; gap++) {
    const head = [...Array(gap).fill(false), ...Array(run).fill(true), false].slice(0, length);
    for (const tail of layOut(rest, length - head.length)) layouts.push([...head, ...tail]);
  }
  return layouts;
}

const LAYOUTS = new Map(LINES.map((line) => [line, layOut(line.clue, line.cells.length)]));

/** The runs of open cells on which every layout that fits the known cells agrees. */
function deduce(line: Line, known: Set<Cell>): { stroke: Stroke; cells: Cell[] }[] {
  const fitting = (LAYOUTS.get(line) ?? []).filter((layout) =>
    line.cells.every((cell, at) => !known.has(cell) || layout[at] === isInked(cell)),
  );
  const settled = line.cells.filter((cell) => known.has(cell));
  const painted = settled.filter(isInked).length;
  const percent = Math.floor((100 * INKED.filter((cell) => known.has(cell)).length) / INKED.length);
  const seen = { painted, ruledOut: settled.length - painted };
  return [true, false].flatMap((paints) =>
    runsIn(line.cells, (cell, at) => !known.has(cell) && fitting.every((each) => each[at] === paints)).map(
      (cells) => {
        const [first, last] = [cells[0], cells.at(-1)] as [Cell, Cell];
        const completesLine = paints && painted + cells.length === line.cells.filter(isInked).length;
        return {
          cells,
          stroke: { line, first, last, paints, layouts: fitting.length, seen, completesLine, percent },
        };
      },
    ),
  );
}

/** Solves one line at a time without guessing. Paint comes first, since that is what a viewer sees. */
export function solve(): Stroke[] {
  const known = new Set<Cell>();
  const isDone = (cells: Cell[]) => cells.every((cell) => !isInked(cell) || known.has(cell));
  const strokes: Stroke[] = [];
  while (!isDone(CELLS)) {
    const [best] = LINES.flatMap((line) => deduce(line, known)).sort(
      (a, b) => Number(b.stroke.paints) - Number(a.stroke.paints) || b.cells.length - a.cells.length,
    );
    if (!best) throw new Error('The picture cannot be solved without guessing.');
    strokes.push(best.stroke);
    for (const cell of best.cells) known.add(cell);
    // The page darkens what is left of a finished line.
    for (const cell of LINES.flatMap(({ cells }) => (isDone(cells) ? cells : []))) known.add(cell);
  }
  return strokes;
}
