import { access, appendFile, constants, lstat, mkdir, mkdtemp } from 'node:fs/promises';
import { join, posix, resolve } from 'node:path';
import type { Profile, SavedFolder } from '#shared/desktop/things';
import { InputError, messageOf } from '#shared/errors';
import { packHome, packPath, type Runner } from '../../sandbox/archives';
import { listDesktops, stopDesktop, wakeDesktop } from '../../sandbox/lifecycle';
import { withEngine } from '../../sandbox/waiting';
import { explainFullDisk, ifMissing, move, removeFolder } from '../../store/files';
import { type Home, OWNER_ONLY } from '../../store/home';
import { tryLock } from '../../store/lock';
import { ProfileStore } from '../../store/profiles';
import { withStaging } from '../../store/staging';
import { findEngine } from '../engine/desktops';
import { recordedEngine } from '../engine/engine-record';
import type { Sessions } from '../sessions';
import type { Library } from '../stored/library';
import { StoredSession } from '../stored/stored-session';
import { isSafeName, unpackTo, zipTo } from './saved-archive';

const GONE =
  'This session has no desktop, so its files are gone. Next time add --save PATH or --keep-sandbox to the run.';

export interface SavingParts {
  home: Home;
  library: Library;
  sessions: Sessions;
}

/** Reaches a session's desktop whoever holds it, and leaves it as it was found. */
async function onDesktop(
  { home, library, sessions }: SavingParts,
  session: string,
  work: (runner: Runner) => Promise<void>,
): Promise<void> {
  const held = sessions.find(session)?.sandbox;
  if (held) return work(held);
  const folder = library.folderOf(session);
  const { run } = (await StoredSession.read(folder, {})).conversation;
  if (!run.container) throw new InputError(GONE);
  const backend = await findEngine(home, await recordedEngine(home, session));
  // A child agent may work on its parent's, so it is not looked up by its session.
  const desktop = (await listDesktops(backend, undefined, {})).find(
    ({ id, ours }) => ours && id === run.container,
  );
  if (!desktop) throw new InputError(GONE);
  const { id } = desktop;
  const runner: Runner = {
    exec: (command) =>
      withEngine(backend, 'reach the sandbox', ({ signal }) => backend.exec(id, command, signal)),
  };
  if (desktop.running) return work(runner);

  // Under the lock, no run can take up the desktop just before it is stopped again.
  const lock = await tryLock(folder);
  if (!lock)
    throw new Error('The desktop has stopped, and another process holds the session. Try again soon.');
  try {
    await wakeDesktop(backend, id, {});
    await work(runner).finally(() => stopDesktop(backend, id, {}));
  } finally {
    await lock.release();
  }
}

/** Lends `use` the whole archive that a desktop has sent. */
function withArchive<T>(
  parts: SavingParts,
  session: string,
  pack: typeof packHome,
  use: (archive: string) => Promise<T>,
): Promise<T> {
  return withStaging(parts.home, async (folder) => {
    const archive = join(folder, 'archive.tar');
    try {
      const write = (chunk: Buffer): Promise<void> => appendFile(archive, chunk, { mode: OWNER_ONLY.file });
      await onDesktop(parts, session, (runner) => pack(runner, write));
      return await use(archive);
    } catch (error) {
      throw explainFullDisk(error, archive);
    }
  });
}

/** It comes from the path that the user gave, and never from the desktop. */
export function savedName(path: string): string {
  const name = posix.basename(posix.normalize(path));
  if (name === '~' || name === '.') return 'home';
  return isSafeName(name) && !name.includes(':') ? name : 'saved';
}

async function freePath(folder: string, name: string): Promise<string> {
  const { name: stem, ext } = posix.parse(name);
  for (let copy = 1; ; copy++) {
    const path = resolve(folder, copy === 1 ? name : `${stem} (${copy})${ext}`);
    if (!(await lstat(path).catch(ifMissing))) return path;
  }
}

/** Throws unless things can be saved in this folder, which it makes. */
export async function prepareFolder(folder: string): Promise<void> {
  try {
    await mkdir(folder, { recursive: true });
    await access(folder, constants.W_OK);
  } catch (error) {
    throw new InputError(`Nothing can be saved in ${folder}: ${messageOf(error)}. Choose another folder.`);
  }
}

/** Puts a desktop's folder or file in a prepared `folder`, whole or not at all, under a name that is free. */
export function saveToFolder(
  parts: SavingParts,
  session: string,
  path: string,
  folder: string,
): Promise<SavedFolder & { path: string }> {
  const pack: typeof packHome = (runner, write) => packPath(runner, path, write);
  return withArchive(parts, session, pack, async (archive) => {
    const draft = await mkdtemp(join(folder, '.afterimage-'));
    try {
      const saved = await unpackTo(archive, join(draft, 'saved'));
      if (saved.skipped.includes(''))
        throw new InputError(`${path} is neither a file nor a folder. Check the path.`);
      const target = await freePath(folder, savedName(path));
      await move(join(draft, 'saved'), target);
      return { path: target, ...saved };
    } finally {
      await removeFolder(draft);
    }
  });
}

export function saveToZip(
  parts: SavingParts,
  session: string,
  path: string,
  zip: string,
): Promise<SavedFolder> {
  const pack: typeof packHome = (runner, write) => packPath(runner, path, write);
  return withArchive(parts, session, pack, (archive) => zipTo(archive, savedName(path), zip));
}

export async function saveProfile(
  parts: SavingParts,
  session: string,
  name: string,
  replace: boolean,
): Promise<Profile> {
  const profiles = new ProfileStore(parts.home);
  await profiles.checkName(name, replace);
  return withArchive(parts, session, packHome, (archive) => profiles.add(name, archive));
}
