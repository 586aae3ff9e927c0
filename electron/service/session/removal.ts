import { join } from 'node:path';
import type { SessionListing } from '#shared/app/contract';
import { InputError } from '#shared/errors';
import { listDesktops, removeDesktop } from '../../sandbox/lifecycle';
import { removeFolder } from '../../store/files';
import type { Home } from '../../store/home';
import { lockHolder, tryLock } from '../../store/lock';
import { findEngine } from '../engine/desktops';
import { recordedEngine } from '../engine/engine-record';
import type { Sessions } from '../sessions';
import type { Library } from '../stored/library';
import { stillRecording } from './read-only';

export interface SessionKeeper {
  home: Home;
  library: Library;
  sessions: Sessions;
  listSessions(): Promise<SessionListing[]>;
}

/** The clean-up would spare these once their session's folder is gone. */
export async function removeLeftovers(home: Home, session: string): Promise<void> {
  const backend = await findEngine(home, await recordedEngine(home, session));
  for (const { id, ours, kept } of await listDesktops(backend, session, {})) {
    if (ours && !kept) await removeDesktop(backend, id, {});
  }
}

/** Deletes a stored session for good, with its child agents. */
export async function deleteSession(service: SessionKeeper, id: string): Promise<void> {
  const { home, library, sessions } = service;
  const folder = library.folderOf(id);
  if (folder !== join(home.sessions, id)) {
    throw new InputError(
      `This session is not in the data folder, so Afterimage leaves it alone. It is in ${folder}.`,
    );
  }
  await sessions.find(id)?.close();
  const lock = await tryLock(folder);
  if (!lock && (await library.originOf(id))) throw stillRecording('delete');
  if (!lock) throw new Error(`Process ${await lockHolder(folder)} is running this session. Stop it first.`);
  try {
    const children = (await service.listSessions()).filter(({ parent }) => parent === id);
    for (const child of children) await deleteSession(service, child.id);
    // Deleting must work without an engine. `doctor` lists a container that stays.
    await removeLeftovers(home, id).catch(() => {});
    await removeFolder(folder);
    await removeFolder(join(home.thumbnails, id));
  } finally {
    await lock.release();
  }
}
