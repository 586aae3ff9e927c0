import { createReadStream, type Stats } from 'node:fs';
import { access, constants, lstat, readdir, readlink, realpath } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import type { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { COPY_LIMITS, exceeds, type SizeLimits, tooMuchToCopy } from '#shared/desktop/things';
import { InputError, messageOf } from '#shared/errors';
import { hasCode } from '../../store/files';

interface Entry {
  source: string;
  /** From the desktop's home folder. */
  path: string;
  stats: Stats;
}

/** A file or a folder of the user's, as it is to land. */
export interface Copy {
  name: string;
  entries: Entry[];
}

/** A link is never followed, so nothing outside comes along. Sockets, pipes and devices are left out. */
async function* walk(source: string, path: string): AsyncGenerator<Entry> {
  const stats = await lstat(source).catch((error: unknown) => {
    // Node lists such a name with U+FFFD for its bytes, and then cannot find it.
    if (!source.includes('\uFFFD')) throw error;
    throw new InputError(`${source} cannot be copied, because its name is not UTF-8. Rename it.`);
  });
  if (stats.isFile()) await access(source, constants.R_OK);
  if (stats.isFile() || stats.isDirectory() || stats.isSymbolicLink()) yield { source, path, stats };
  if (!stats.isDirectory()) return;
  for (const name of (await readdir(source)).sort()) yield* walk(join(source, name), `${path}/${name}`);
}

async function listCopy(given: string, total: SizeLimits): Promise<Copy> {
  const name = basename(resolve(given));
  if (!name) throw new InputError(`${given} is a whole disk. Copy a folder on it.`);
  // The user named this one, so if it is a link, they mean what it leads to.
  const source = await realpath(given).catch((error: unknown) => {
    throw hasCode(error, 'ENOENT')
      ? new InputError(`There is nothing to copy at ${given}. Check the path.`)
      : error;
  });
  const entries: Entry[] = [];
  for await (const entry of walk(source, name)) {
    entries.push(entry);
    total.files++;
    if (entry.stats.isFile()) total.bytes += entry.stats.size;
    if (exceeds(total, COPY_LIMITS)) throw new InputError(tooMuchToCopy(name));
  }
  if (entries.length === 0)
    throw new InputError(`${given} is neither a file nor a folder. Copy one of those.`);
  return { name, entries };
}

/** Reads no file, and stops at the first that is past the limits. */
export async function listCopies(paths: string[]): Promise<Copy[]> {
  const total = { bytes: 0, files: 0 };
  const copies: Copy[] = [];
  for (const path of new Map(paths.map((each) => [resolve(each), each])).values()) {
    const copy = await listCopy(path, total).catch((error: unknown) => {
      if (error instanceof InputError) throw error;
      throw new InputError(`${path} cannot be copied: ${messageOf(error)}. Fix that file, or copy less.`);
    });
    if (copies.some(({ name }) => name === copy.name))
      throw new InputError(
        `Two copies would land as ~/${copy.name}. Rename one, or copy the folder above it.`,
      );
    copies.push(copy);
  }
  return copies;
}

/** Writes a copy as a tar archive, which names no owner and no path of this machine. */
export async function packCopy({ entries }: Copy, output: Writable): Promise<void> {
  const archive = (await import('tar-stream')).default.pack();
  async function add({ source, path: name, stats }: Entry): Promise<void> {
    const { mtime, size } = stats;
    const mode = stats.mode & 0o777;
    // Windows gives a folder no right to be entered.
    if (stats.isDirectory()) archive.entry({ name, mtime, type: 'directory', mode: mode | 0o700 });
    else if (stats.isSymbolicLink())
      archive.entry({ name, mtime, type: 'symlink', linkname: await readlink(source) });
    else {
      await pipeline(createReadStream(source), archive.entry({ name, mtime, mode, size })).catch(
        (error: unknown) => {
          throw new InputError(`${name} changed, or could not be read, while it was copied. Start again.`, {
            cause: error,
          });
        },
      );
    }
  }
  async function addAll(): Promise<void> {
    for (const entry of entries) await add(entry);
    archive.finalize();
  }
  await Promise.all([addAll(), pipeline(archive, output)]).finally(() => archive.destroy());
}
