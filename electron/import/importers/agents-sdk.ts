import { basename } from 'node:path';
import { isObject } from '#shared/budget/json';
import { InputError } from '#shared/errors';
import { parseJson } from '../../store/json';
import { responsesItems } from '../../traffic/dialects/responses';
import { problem, type TrafficEntry } from '../../traffic/exchange';
import { isTooDeep } from '../../traffic/fields';
import { MAX_RECORD_BYTES, recordTooLarge, tooDeep } from '../reading/limits';
import type { Importer } from '../reading/source';
import { type Row, rowsOf, type Table, tablesOf } from '../sqlite/btree';
import { Damage, isSqlite, Pages } from '../sqlite/pages';
import { isWal } from '../sqlite/wal';
import { isoTimeOf } from './runs/steps';

/** The SDK lets its user name the table. */
function holdsMessages({ columns }: Table): boolean {
  return columns.includes('session_id') && columns.includes('message_data');
}

function entryIn(row: Row, table: Table): TrafficEntry {
  const place = `Row ${row.id} of ${table.name}`;
  if (row.bytes > MAX_RECORD_BYTES) throw recordTooLarge(place);
  const values = row.values();
  const column = (name: string): string | undefined => values[table.columns.indexOf(name)]?.toString();
  const item = parseJson(column('message_data') ?? '');
  if (!isObject(item)) return problem(`${place} was skipped: not a JSON object.`);
  if (item.__enc__) return problem(`${place} was skipped: it is encrypted.`);
  if (isTooDeep(item)) throw tooDeep(place);
  return {
    type: 'history',
    items: responsesItems(item),
    conversation: column('session_id'),
    at: isoTimeOf(column('created_at')),
  };
}

function* readMessages(path: string, name: string): Generator<TrafficEntry> {
  const pages = new Pages(path);
  try {
    if (pages.ignoresWal)
      yield problem(`${name}-wal was skipped: it is damaged, a link, or another database's.`);
    const tables = tablesOf(pages).filter(holdsMessages);
    if (tables.length === 0) {
      throw new InputError(
        `${name} is an SQLite database with no table of session_id and message_data, as the Agents SDK writes. If its agent is still running, keep ${name}-wal beside it.`,
      );
    }
    for (const table of tables) for (const row of rowsOf(pages, table.root)) yield entryIn(row, table);
    if (pages.wasRewritten())
      yield problem(`${name} changed while it was read, so rows may be missing. Import it again.`);
  } finally {
    pages.close();
  }
}

/** The session file of OpenAI's Agents SDK, which Strix uses: one Responses item in each row. */
export const agentsSdk: Importer = {
  format: 'Agents SDK SQLite',
  recognises: ({ head }) => isSqlite(head) || isWal(head),

  async *read({ path, head }) {
    const name = basename(path);
    if (isWal(head))
      throw new InputError(`${name} is SQLite's write-ahead log. Import the database beside it.`);
    try {
      yield* readMessages(path, name);
    } catch (error) {
      if (!(error instanceof Damage)) throw error;
      const text = `${name} is damaged: ${error.message}. Nothing after that was read. If its agent was running, stop it and copy the file again.`;
      yield problem(text);
    }
  },
};
