import { createWriteStream } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { formatBytes } from '#shared/format';
import { type Imported, importLog } from '../import/import';
import { fileTooLarge, MAX_FILE_BYTES } from '../import/reading/limits';
import type { Progress } from '../import/reading/open-source';
import type { Home } from '../store/home';
import { withStaging } from '../store/staging';
import type { Grouping } from '../traffic/sorting/recorder';
import { STANDARD_INPUT } from './options/common';
import { note } from './output';

const INPUT_NAME = 'standard input';
const PROGRESS_EVERY_MS = 1000;

function progressNotes(): (progress: Progress) => void {
  let notedAt = Date.now();
  return ({ bytes, total }) => {
    if (Date.now() - notedAt < PROGRESS_EVERY_MS) return;
    notedAt = Date.now();
    note(`Read ${formatBytes(bytes)} of ${formatBytes(total)} (${Math.floor((100 * bytes) / total)}%)`);
  };
}

async function* limited(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let bytes = 0;
  for await (const chunk of chunks) {
    bytes += chunk.length;
    if (bytes > MAX_FILE_BYTES) throw fileTooLarge(INPUT_NAME);
    yield chunk;
  }
}

/** Imports a file, a folder or standard input, with progress and warnings, unless it is `interrupted`. */
export async function importWithNotes(
  path: string,
  home: Home,
  interrupted: Promise<void>,
  grouping: Grouping = {},
): Promise<Imported> {
  const stopper = new AbortController();
  void interrupted.then(() => stopper.abort());
  const options = { ...grouping, home, signal: stopper.signal, onProgress: progressNotes() };

  // A log is read twice, to tell its format and to import it, so a stream is saved first.
  async function importInput(folder: string): Promise<Imported> {
    const copy = join(folder, INPUT_NAME);
    await pipeline(process.stdin, limited, createWriteStream(copy), { signal: stopper.signal });
    return importLog(copy, options);
  }

  try {
    const imported = await (path === STANDARD_INPUT
      ? withStaging(home, importInput)
      : importLog(path, options));
    for (const problem of imported.problems) note(`warning: ${problem}`);
    return imported;
  } catch (error) {
    throw stopper.signal.aborted ? new Error('Stopped. Nothing was imported.') : error;
  }
}
