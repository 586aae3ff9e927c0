import { basename, dirname } from 'node:path';
import { isObject } from '#shared/budget/json';
import { type Format, problem, type TrafficEntry } from '../../../traffic/exchange';
import { type Fields, fieldsOf } from '../../../traffic/fields';
import type { Importer, LogSource } from '../../reading/source';
import { openIfReadable } from '../runs/folder';

const TRANSCRIPT = /\.jsonl$/i;
/** Enough for Codex's year, month and day, and for a project's session, its subagents and their workflow. */
const MOST_LEVELS = 5;
/** A folder is told by its first few files and subfolders. */
const MOST_TRIED = 40;

/** Turns the lines of one file into entries. */
export interface TranscriptReader {
  take(line: Fields): Iterable<TrafficEntry>;
  finish(): Iterable<TrafficEntry>;
}

interface TranscriptFormat {
  format: Format;
  /** Whether no other format has such a line. */
  isTelling(line: Fields): boolean;
  /** `file` tells its conversations from those of other files. */
  reader(file: string): TranscriptReader;
}

/** A folder's own transcripts come before those of its subfolders. `budget` counts down what is looked into. */
async function* filesIn(
  source: LogSource,
  folder: string,
  budget: { left: number },
  level = 1,
): AsyncGenerator<LogSource> {
  const names = await source.namesIn(folder);
  for (const name of names.filter((each) => TRANSCRIPT.test(each))) {
    if (budget.left-- <= 0) return;
    const file = await openIfReadable(source, `${folder}/${name}`);
    if (file) yield file;
  }
  for (const name of level < MOST_LEVELS ? names.filter((each) => !each.includes('.')) : []) {
    if (budget.left-- <= 0) return;
    yield* filesIn(source, `${folder}/${name}`, budget, level + 1);
  }
}

async function* entriesOf(file: LogSource, reader: TranscriptReader): AsyncGenerator<TrafficEntry> {
  for await (const record of file.records()) {
    if ('problem' in record) yield problem(record.problem);
    else if (isObject(record.value)) yield* reader.take(record.value);
    else yield problem(`Line ${record.line} of ${basename(file.path)} was skipped: it is not a JSON object.`);
  }
  yield* reader.finish();
}

/** A session's file may hold nothing but its title or settings, but each of its lines has a type. */
function isAnotherLog({ sample }: LogSource): boolean {
  return sample.some((line) => typeof fieldsOf(line).type !== 'string');
}

/** Imports a coding agent's transcripts: all in a folder, or one with those in the folder that bears its name. */
export function transcriptImporter({ format, isTelling, reader }: TranscriptFormat): Importer {
  const isOwn = ({ sample }: LogSource): boolean => sample.map(fieldsOf).some(isTelling);
  return {
    format,

    async recognises(source) {
      if (!source.isFolder) return isOwn(source);
      let hasOwn = false;
      for await (const file of filesIn(source, '.', { left: MOST_TRIED })) {
        if (isOwn(file)) hasOwn = true;
        else if (dirname(file.path) === source.path && isAnotherLog(file)) return false;
      }
      return hasOwn;
    },

    async *read(source) {
      if (!source.isFolder) yield* entriesOf(source, reader(source.path));
      const folder = source.isFolder ? '.' : basename(source.path).replace(TRANSCRIPT, '');
      for await (const file of filesIn(source, folder, { left: Infinity })) {
        if (isOwn(file)) yield* entriesOf(file, reader(file.path));
        else yield problem(`${basename(file.path)} was skipped: it holds no conversation of this agent's.`);
      }
    },
  };
}
