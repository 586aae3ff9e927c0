import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { namesIn, removeFolder } from './files';
import { type Home, OWNER_ONLY } from './home';
import { isAlive } from './lock';

/**
 * Lends `work` an empty folder on the same disk as the sessions, and then removes it. Each is named
 * after its process, so that those of a killed one can be removed too.
 */
export async function withStaging<T>(home: Home, work: (folder: string) => Promise<T>): Promise<T> {
  const parent = join(home.root, 'staging');
  for (const name of await namesIn(parent)) {
    if (!isAlive(Number.parseInt(name, 10))) await removeFolder(join(parent, name));
  }
  const folder = join(parent, `${process.pid}-${randomUUID()}`);
  await mkdir(folder, { recursive: true, mode: OWNER_ONLY.folder });
  try {
    return await work(folder);
  } finally {
    await removeFolder(folder);
  }
}

export interface Staging {
  folder: string;
  remove(): Promise<void>;
}

/** The same, for a folder that is needed across many calls. */
export function holdStaging(home: Home): Promise<Staging> {
  return new Promise((resolve, reject) => {
    const done = new AbortController();
    const removed: Promise<void> = withStaging(home, async (folder) => {
      resolve({ folder, remove });
      await once(done.signal, 'abort');
    });
    removed.catch(reject);

    function remove(): Promise<void> {
      done.abort();
      return removed;
    }
  });
}
