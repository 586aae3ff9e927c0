import { once } from 'node:events';
import { constants, createReadStream, createWriteStream } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { PassThrough, type Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { Headers } from 'tar-stream';
import { describeSizeLimits, exceeds, SAVE_LIMITS, type SavedFolder } from '#shared/desktop/things';
import { InputError } from '#shared/errors';
import { hasCode } from '../../store/files';

const UNSAFE = /^\.\.?$|[\\\p{Cc}]/u;
/** There these name a device or a stream, or lose their ending. */
const UNSAFE_ON_WINDOWS = /[<>:"|?*]|[. ]$|^(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)/i;
/** As when two names differ only in their case, and this disk takes them for one. */
const NAME_TROUBLE = ['EEXIST', 'ENOTDIR', 'EISDIR', 'ENAMETOOLONG', 'EILSEQ', 'EINVAL'];

export function isSafeName(name: string): boolean {
  return name !== '' && !UNSAFE.test(name) && !(process.platform === 'win32' && UNSAFE_ON_WINDOWS.test(name));
}

interface Entry {
  /** Below the saved folder, so none for that folder itself, or for a single file. */
  names: string[];
  mode: number;
  /** Absent for a folder. */
  content?: Readable;
}

/**
 * Goes through an archive that a desktop made. Only files and folders with safe names get to `take`, which
 * says whether it could. With no link among them, none can lead anywhere else.
 */
async function readArchive(archive: string, take: (entry: Entry) => Promise<boolean>): Promise<SavedFolder> {
  const reader = (await import('tar-stream')).default.extract();
  const saved: SavedFolder = { files: 0, bytes: 0, skipped: [] };
  let entries = 0;
  async function visit({ name, type, size = 0, mode = 0 }: Headers, content: Readable): Promise<void> {
    if (exceeds({ files: ++entries, bytes: saved.bytes + size }, SAVE_LIMITS))
      throw new InputError(
        `The folder is over the limit of ${describeSizeLimits(SAVE_LIMITS)}. Save a part of it.`,
      );
    const [, ...names] = name.replace(/^\.\/|\/$/g, '').split('/');
    const isFile = type === 'file';
    const isSafe = (isFile || type === 'directory') && names.every(isSafeName);
    const entry = { names, mode: mode & 0o100 ? 0o755 : 0o644, content: isFile ? content : undefined };
    if (!isSafe || !(await take(entry))) saved.skipped.push(names.join('/'));
    else if (isFile) Object.assign(saved, { files: saved.files + 1, bytes: saved.bytes + size });
    content.resume();
  }
  await new Promise<void>((resolve, reject) => {
    const file = createReadStream(archive).on('error', reject);
    const fail = (error: unknown): void => {
      file.destroy();
      reject(error);
    };
    reader.on('entry', (header, content, next) => visit(header, content).then(() => next(), fail));
    file.pipe(reader.on('finish', resolve).on('error', fail));
  });
  return saved;
}

/** Makes `target`, which must not exist. No file is ever written over. */
export function unpackTo(archive: string, target: string): Promise<SavedFolder> {
  return readArchive(archive, async ({ names, mode, content }) => {
    const path = join(target, ...names);
    try {
      await mkdir(content ? dirname(path) : path, { recursive: true });
      if (!content) return true;
      const file = createWriteStream(path, { flags: 'wx', mode });
      await once(file, 'open');
      await pipeline(content, file);
      return true;
    } catch (error) {
      if (NAME_TROUBLE.some((code) => hasCode(error, code))) return false;
      throw error;
    }
  });
}

/** Writes a zip in which everything lies under `top`. */
export async function zipTo(archive: string, top: string, target: string): Promise<SavedFolder> {
  const { ZipFile } = await import('yazl');
  const zip = new ZipFile();
  const reading = readArchive(archive, async ({ names, mode, content }) => {
    const path = [top, ...names].join('/');
    if (!content) zip.addEmptyDirectory(path);
    else {
      const piece = new PassThrough();
      zip.addReadStream(piece, path, { mode: constants.S_IFREG | mode });
      await pipeline(content, piece);
    }
    return true;
  }).finally(() => zip.end());
  const [saved] = await Promise.all([reading, pipeline(zip.outputStream, createWriteStream(target))]);
  return saved;
}
