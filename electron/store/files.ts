import { randomUUID } from 'node:crypto';
import { mkdir, readdir, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { OWNER_ONLY } from './home';

const DRAFT_SUFFIX = '.tmp';
const IN_USE = ['EPERM', 'EACCES', 'EBUSY'];
const RETRY_DELAYS_MS = [10, 30, 100, 300, 1000, 3000];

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

/** Retries, because Windows refuses while a reader or a virus scanner has a file open. */
export function removeFolder(folder: string): Promise<void> {
  return rm(folder, { recursive: true, force: true, maxRetries: 5 });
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

/** `rename`, which Windows refuses for as long as a reader or a virus scanner has either path open. */
export async function move(from: string, to: string): Promise<void> {
  for (const delay of process.platform === 'win32' ? RETRY_DELAYS_MS : []) {
    try {
      return await rename(from, to);
    } catch (error) {
      if (!IN_USE.some((code) => hasCode(error, code))) throw error;
      await sleep(delay);
    }
  }
  await rename(from, to);
}

/** Readers see the old file or the whole new one, whenever the writer dies. */
export async function writeAtomically(path: string, data: string | Uint8Array): Promise<void> {
  const draft = `${path}.${randomUUID()}${DRAFT_SUFFIX}`;
  try {
    await mkdir(dirname(path), { recursive: true, mode: OWNER_ONLY.folder });
    await writeFile(draft, data, { mode: OWNER_ONLY.file });
    await move(draft, path);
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
