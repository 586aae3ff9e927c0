import { randomUUID } from 'node:crypto';
import { mkdir, readdir, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { OWNER_ONLY } from './home';

const DRAFT_SUFFIX = '.tmp';

export function hasCode(error: unknown, code: string): boolean {
  return error instanceof Error && 'code' in error && error.code === code;
}

/** For `.catch`: a file that is not there gives undefined, and any other failure stands. */
export function ifMissing(error: unknown): undefined {
  if (hasCode(error, 'ENOENT')) return undefined;
  throw error;
}

/** Puts a failed write into plain words if it was for lack of room. */
export function explainFullDisk(error: unknown, path: string): unknown {
  if (!hasCode(error, 'ENOSPC') && !hasCode(error, 'EDQUOT')) return error;
  return new Error(`The disk is full. Free some space for ${dirname(path)}, then continue.`, {
    cause: error,
  });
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
  const draft = `${path}.${randomUUID()}${DRAFT_SUFFIX}`;
  try {
    await mkdir(dirname(path), { recursive: true, mode: OWNER_ONLY.folder });
    await writeFile(draft, data, { mode: OWNER_ONLY.file });
    await rename(draft, path);
  } catch (error) {
    await rm(draft, { force: true }).catch(() => {});
    throw explainFullDisk(error, path);
  }
}

/** Removes what `writeAtomically` left when its process died. Only for a folder that nobody is writing. */
export async function removeDrafts(folder: string): Promise<void> {
  const drafts = (await namesIn(folder)).filter((name) => name.endsWith(DRAFT_SUFFIX));
  await Promise.all(drafts.map((name) => rm(join(folder, name), { force: true })));
}
