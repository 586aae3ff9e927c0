import { on } from 'node:events';
import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import { buffer } from 'node:stream/consumers';
import type { ImportReport } from '#shared/app/contract';
import { InputError } from '#shared/errors';
import { hasCode, ifUnusable } from '../store/files';
import type { Home } from '../store/home';
import { withStaging } from '../store/staging';
import type { Grouping } from '../traffic/sorting/recorder';
import { startWorker } from '../workers';
import { moveIn } from './arrival';
import type { Conversion, Converted, Imported } from './convert';
import { HEAP_LIMITS, outOfMemory } from './reading/limits';
import type { ReadOptions } from './reading/open-source';
import { isGzip } from './reading/text-file';
import type { Report } from './worker';
import { isEval, isZip } from './zip/eval';

export type { Imported };

/** A plain file this small needs little memory, and takes less time to read than a worker does to start. */
const SMALL_FILE_BYTES = 2e6;
const LOG_NAME = /\.(?:zip|eval|har|jsonl?|ndjson|ya?ml|db|sqlite3?)$/i;
const MOST_NAMED = 5;

/** Reads one log into staging. Its `sessions` are their folders there. */
export type Stage = (path: string, name: string) => Promise<Converted>;

export interface ImportOptions extends ReadOptions, Grouping {
  home: Home;
  /** What to call the log, if not by its file's name. */
  name?: string;
}

/** Enough of a file to tell how it is packed. */
function headOf(file: string): Promise<Buffer | undefined> {
  return buffer(createReadStream(file, { end: 3 })).catch(ifUnusable);
}

async function convertHere(conversion: Conversion, options: ReadOptions): Promise<Converted> {
  const { convert } = await import('./convert');
  return convert(conversion, options);
}

/** By the time that this settles, the worker has ended and writes no more. */
async function convertInWorker(
  conversion: Conversion,
  { signal, onProgress }: ReadOptions,
): Promise<Converted> {
  const worker = await startWorker(import.meta.url, () => import('./worker?nodeWorker'), {
    workerData: conversion,
    resourceLimits: HEAP_LIMITS,
  });
  try {
    for await (const [message] of on(worker, 'message', { signal, close: ['exit'] })) {
      const report: Report = message;
      if (report.type === 'done') return report.converted;
      if (report.type === 'failed') throw new (report.isInputError ? InputError : Error)(report.message);
      onProgress?.(report.progress);
    }
    throw new Error(`The import of ${conversion.name} ended early, and nothing was imported. Try again.`);
  } catch (error) {
    throw hasCode(error, 'ERR_WORKER_OUT_OF_MEMORY') ? outOfMemory(conversion.name) : error;
  } finally {
    // An error that comes after the outcome is known would otherwise be uncaught.
    await worker.on('error', () => {}).terminate();
  }
}

async function convertAny(conversion: Conversion, options: ReadOptions): Promise<Converted> {
  const { path } = conversion;
  const entry = await stat(path).catch(ifUnusable);
  const head = entry?.isFile() ? await headOf(path) : undefined;
  // Any zip but Inspect's is taken for an export.
  if (head && isZip(head) && !(await isEval(path, head))) {
    const { convertZip } = await import('./zip/unzip');
    return convertZip(conversion, options);
  }
  const isPacked = head && (isZip(head) || isGzip(head));
  const mayBeLarge = entry && (isPacked || entry.isDirectory() || entry.size > SMALL_FILE_BYTES);
  return (mayBeLarge ? convertInWorker : convertHere)(conversion, options);
}

/** Its problems, and a word about what else in its folder looks like a log. */
export function problemsOf({ problems, unread }: Converted): string[] {
  const logs = unread.filter((name) => LOG_NAME.test(name));
  if (logs.length === 0) return problems;
  const more = logs.length > MOST_NAMED ? ` and ${logs.length - MOST_NAMED} more` : '';
  const names = logs.slice(0, MOST_NAMED).join(', ') + more;
  return [...problems, `The folder's log makes no use of ${names}. Import any other log by itself.`];
}

/** Adds the staged sessions that `work` reports. If anything fails or is stopped, nothing is added. */
export function importTogether<Outcome extends ImportReport>(
  options: ImportOptions,
  work: (stage: Stage) => Promise<Outcome>,
): Promise<Outcome> {
  const { home, signal, oneSession } = options;
  return withStaging(home, async (staging) => {
    let logs = 0;
    const outcome = await work(async (path, name) => {
      const folder = join(staging, String(logs++));
      const converted = await convertAny({ path, name, folder, oneSession }, options);
      return { ...converted, sessions: converted.sessions.map((id) => join(folder, id)) };
    });
    return { ...outcome, sessions: await moveIn(outcome.sessions, home, signal) };
  });
}

/** Adds another agent's log, or an export, to the sessions. */
export function importLog(path: string, options: ImportOptions): Promise<Imported> {
  return importTogether(options, async (stage) => {
    const converted = await stage(path, options.name ?? basename(resolve(path)));
    return { sessions: converted.sessions, format: converted.format, problems: problemsOf(converted) };
  });
}
