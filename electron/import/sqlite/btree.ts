import { Damage, type Pages } from './pages';
import { readRecord, readVarint, type Value } from './record';

const INTERIOR = 5;
const LEAF = 13;
const FILE_HEADER_BYTES = 100;
const POINTER_BYTES = 4;

export interface Row {
  id: number;
  bytes: number;
  /** Reads the row, which may span many pages. */
  values(): Value[];
}

function pointerAt(page: Buffer, at: number): number {
  if (at + POINTER_BYTES > page.length) throw new Damage('a pointer lies outside its page');
  return page.readUInt32BE(at);
}

/** How much of a row is on its leaf, by the formula of SQLite's file format. */
function localBytes(total: number, usable: number): number {
  const most = usable - 35;
  if (total <= most) return total;
  const least = Math.floor(((usable - 12) * 32) / 255) - 23;
  const filling = least + ((total - least) % (usable - POINTER_BYTES));
  return filling <= most ? filling : least;
}

function readPayload(pages: Pages, leaf: Buffer, start: number, total: number): Buffer {
  const end = start + localBytes(total, pages.usable);
  if (end > leaf.length || total > pages.count * pages.usable)
    throw new Damage('a row has an impossible length');
  const payload = Buffer.alloc(total);
  let filled = leaf.copy(payload, 0, start, end);
  let next = filled < total ? pointerAt(leaf, end) : 0;
  while (filled < total) {
    const overflow = pages.read(next);
    filled += overflow.copy(payload, filled, POINTER_BYTES, pages.usable);
    next = pointerAt(overflow, 0);
  }
  return payload;
}

function rowAt(pages: Pages, leaf: Buffer, cell: number): Row {
  const [bytes, afterLength] = readVarint(leaf, cell);
  const [id, start] = readVarint(leaf, afterLength);
  return { id, bytes, values: () => readRecord(readPayload(pages, leaf, start, bytes), pages.encoding) };
}

/** The rows of the table whose tree starts at page `root`, in the order of their ids. */
export function* rowsOf(pages: Pages, root: number): Generator<Row> {
  const visited = new Set<number>();
  const waiting = [root];
  for (let number = waiting.pop(); number !== undefined; number = waiting.pop()) {
    if (visited.has(number)) throw new Damage(`page ${number} is in a table twice`);
    visited.add(number);

    const page = pages.read(number);
    const header = number === 1 ? FILE_HEADER_BYTES : 0;
    const kind = page[header];
    const count = page.readUInt16BE(header + 3);
    const firstCell = header + (kind === LEAF ? 8 : 12);
    if ((kind !== LEAF && kind !== INTERIOR) || firstCell + 2 * count > page.length)
      throw new Damage(`page ${number} is not part of a table`);

    const cells = Array.from({ length: count }, (_, index) => page.readUInt16BE(firstCell + 2 * index));
    if (kind === LEAF) for (const cell of cells) yield rowAt(pages, page, cell);
    else waiting.push(...[...cells, header + 8].map((cell) => pointerAt(page, cell)).reverse());
  }
}

const SCHEMA_ROOT = 1;
const COMMENT = /--.*|\/\*[\s\S]*?(\*\/|$)/g;
const BRACKETED = /\([^()]*\)/g;

export interface Table {
  name: string;
  root: number;
  /** In lower case. The first word of each constraint follows them. */
  columns: string[];
}

function columnsOf(createTable: string): string[] {
  const statement = createTable.replace(COMMENT, '');
  const definitions = statement.slice(statement.indexOf('(') + 1).replace(BRACKETED, '');
  return definitions.split(',').map((definition) => /\w+/.exec(definition)?.[0].toLowerCase() ?? '');
}

export function tablesOf(pages: Pages): Table[] {
  return [...rowsOf(pages, SCHEMA_ROOT)].flatMap((row) => {
    const [type, name, , root, sql] = row.values();
    const isTable = type === 'table' && typeof root === 'number' && typeof sql === 'string';
    return isTable ? { name: String(name), root, columns: columnsOf(sql) } : [];
  });
}
