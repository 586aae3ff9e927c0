import { randomUUID } from 'node:crypto';
import { mkdir, readdir, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { OWNER_ONLY } from './home';

export function hasCode(error: unknown, code: string): boolean {
  return error instanceof Error && 'code' in error && error.code === code;
}

/** For `.catch`: a file that is not there gives undefined, and any other failure stands. */
export function ifMissing(error: unknown): undefined {
  if (hasCode(error, 'ENOENT')) return undefined;
  throw error;
}

export async function namesIn(folder: string): Promise<string[]> {
  return ((await readdir(folder).catch(ifMissing)) ?? []).sort();
}

/** The bytes in all of a folder's files. */
export async function sizeOf(folder: string): Promise<number> {
  let bytes = 0;
  for (const name of await readdir(folder, { recursive: true })) {
    const entry = await stat(join(folder, name)).catch(ifMissing);
    if (entry?.isFile()) bytes += entry.size;
  }
  return bytes;
}

/** Readers see the old file or the whole new one, whenever the writer dies. */
export async function writeAtomically(path: string, data: string | Uint8Array): Promise<void> {
  const draft = `${path}.${randomUUID()}.tmp`;
  await mkdir(dirname(path), { recursive: true, mode: OWNER_ONLY.folder });
  try {
    await writeFile(draft, data, { mode: OWNER_ONLY.file });
    await rename(draft, path);
  } finally {
    await rm(draft, { force: true });
  }
}
