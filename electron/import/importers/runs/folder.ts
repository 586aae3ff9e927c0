import { win32 } from 'node:path';
import { isObject } from '#shared/budget/json';
import { InputError } from '#shared/errors';
import {
  type Format,
  type Picture,
  type Problem,
  problem,
  type TrafficEntry,
} from '../../../traffic/exchange';
import { type Fields, fieldsOf } from '../../../traffic/fields';
import type { Importer, LogSource } from '../../reading/source';

const MAX_CANDIDATES = 20;
const LOG_NAME = /\.(jsonl?|ndjson)$/i;

type Entry = { type: 'entry'; fields: Fields } | Problem;

/** A file of the run that may be missing, empty or something else altogether. */
export async function openIfReadable(source: LogSource, path: string): Promise<LogSource | undefined> {
  try {
    return await source.open(path);
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

export async function readObject(source: LogSource, path: string): Promise<Fields | undefined> {
  const [value] = (await openIfReadable(source, path))?.sample ?? [];
  return isObject(value) ? value : undefined;
}

/** A path that was written on another machine is tried by its name, inside the log's folder. */
export async function findPicture(source: LogSource, path: string): Promise<Picture> {
  // Windows' rules split at both kinds of slash.
  const name = win32.basename(path);
  const inItsFolder = `${win32.basename(win32.dirname(path))}/${name}`;
  const isLost = ({ absence }: Picture): boolean => absence?.reason === 'missing';
  const asWritten = await source.picture(path);
  if (!isLost(asWritten) || name === path) return asWritten;
  for (const guess of [inItsFolder, name]) {
    const picture = await source.picture(guess);
    if (!isLost(picture)) return picture;
  }
  return asWritten;
}

interface RunFormat {
  format: Format;
  /** What its writer calls the main file, which is tried first in a folder. */
  usualName: string;
  isEntry(fields: Fields): boolean;
  /** For a format whose entries are not enough to tell it by. */
  confirms?(log: LogSource): Promise<boolean>;
  read(entries: AsyncIterable<Entry>, log: LogSource): AsyncIterable<TrafficEntry>;
}

async function* entriesOf(log: LogSource, { format, isEntry }: RunFormat): AsyncIterable<Entry> {
  for await (const record of log.records()) {
    if ('problem' in record) yield problem(record.problem);
    else if (isObject(record.value) && isEntry(record.value)) yield { type: 'entry', fields: record.value };
    else yield problem(`Line ${record.line} was skipped: it is not in the ${format} format.`);
  }
}

async function mainFile(source: LogSource, run: RunFormat): Promise<LogSource | undefined> {
  const isMain = async (log: LogSource): Promise<boolean> =>
    log.sample.map(fieldsOf).some(run.isEntry) && ((await run.confirms?.(log)) ?? true);
  if (!source.isFolder) return (await isMain(source)) ? source : undefined;

  const others = (await source.namesIn('.')).filter((name) => LOG_NAME.test(name)).slice(0, MAX_CANDIDATES);
  for (const name of new Set([run.usualName, ...others])) {
    const log = await openIfReadable(source, name);
    if (log && (await isMain(log))) return log;
  }
  return undefined;
}

/** Imports a run that is one file of entries with others beside it, from that file or from its folder. */
export function runImporter(run: RunFormat): Importer {
  // Searching again while reading would make the other files in a folder count as used.
  const found = new WeakMap<LogSource, LogSource | undefined>();
  async function mainOf(source: LogSource): Promise<LogSource | undefined> {
    if (!found.has(source)) found.set(source, await mainFile(source, run));
    return found.get(source);
  }
  return {
    format: run.format,
    recognises: async (source) => (await mainOf(source)) !== undefined,
    async *read(source) {
      const log = await mainOf(source);
      if (log) yield* run.read(entriesOf(log, run), log);
    },
  };
}
