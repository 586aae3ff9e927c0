import { randomUUID } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { rm, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { ExportKind, ExportProgress, ExportReport } from '#shared/app/export';
import { InputError } from '#shared/errors';
import { plural } from '#shared/format';
import type { Omission } from '#shared/log/left-out';
import { explainFullDisk, move } from '../store/files';
import type { Home } from '../store/home';
import { loadSettings } from '../store/settings';
import type { Observer, Picture } from './contents';
import { distinct } from './rewrite';

export interface ExportOptions {
  home: Home;
  kind: ExportKind;
  leaveOut: Omission[];
  /** The folder of a second run, for a page to compare the session with. */
  compareWith?: string;
  signal?: AbortSignal;
  onProgress?(progress: ExportProgress): void;
}

/** `path` holds what it held before, or all of the stream. */
async function writeStream(
  path: string,
  pieces: AsyncIterable<string | Buffer>,
  signal?: AbortSignal,
): Promise<void> {
  const draft = join(dirname(path), `.afterimage-${randomUUID()}.tmp`);
  try {
    await pipeline(pieces, createWriteStream(draft), { signal });
    await move(draft, path);
  } catch (error) {
    await rm(draft, { force: true });
    throw explainFullDisk(error, path);
  }
}

/** Writes the session in `folder`, with its child agents, to one file. */
export async function exportSession(
  folder: string,
  path: string,
  options: ExportOptions,
): Promise<ExportReport> {
  const { home, kind, leaveOut, compareWith, signal, onProgress } = options;
  if (compareWith && kind !== 'html')
    throw new InputError(
      'Only a page can hold a comparison. Export a .html, or each run as a .zip of its own.',
    );
  const { models } = await loadSettings(home);
  const { gather } = await import('./contents');
  const contents = await gather(folder, home, leaveOut, compareWith);
  const { sessions, problems } = contents;
  const all = sessions.flatMap(({ pictures }) => pictures);
  const total = (kind === 'html' ? distinct(all) : all).length;
  const written: Picture[] = [];
  const skipped: string[] = [];
  const observer: Observer = {
    onPicture(picture, problem) {
      signal?.throwIfAborted();
      if (problem) skipped.push(`${picture.id.slice(0, 12)}: ${problem}`);
      else written.push(picture);
      onProgress?.({ done: written.length + skipped.length, total });
    },
    onProblem: (problem) => problems.push(problem),
  };

  const pieces =
    kind === 'html'
      ? (await import('./page')).pageOf(contents, models, observer)
      : (await import('./zip')).zipOf(sessions, observer);
  await writeStream(path, pieces, signal);
  if (skipped.length > 0)
    problems.push(`The export lacks ${plural(skipped.length, 'image')} that cannot be read (${skipped[0]}).`);
  const images = distinct(written);
  return {
    sessions: sessions.map(({ id }) => id),
    bytes: (await stat(path)).size,
    images: images.length,
    originalImageBytes: images.reduce((sum, { bytes }) => sum + bytes, 0),
    problems,
  };
}
