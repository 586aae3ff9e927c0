import { randomBytes } from 'node:crypto';
import { basename, dirname, join } from 'node:path';
import type { SessionEvent } from '#shared/log/events';
import { isSample } from '#shared/log/samples';
import { claimFolder, ensureFolder, move, namesIn, removeFolder, replaceFile } from '../store/files';
import type { Home } from '../store/home';
import { LogReader, logPath } from '../store/log-reader';

/** Leaves room for a suffix within the longest id. */
const STEM_LENGTH = 56;

/** Makes an empty folder for a session, under its own id if that is free, and gives the id. */
async function claimId(wanted: string, home: Home): Promise<string> {
  let id = wanted;
  while (isSample(id) || !(await claimFolder(join(home.sessions, id))))
    id = `${wanted.slice(0, STEM_LENGTH)}-${randomBytes(2).toString('hex')}`;
  return id;
}

/** `idOf` gives the new id of a session that came in the same log. */
function relink(event: SessionEvent, idOf: (id: string) => string | undefined): SessionEvent {
  if (event.type === 'agent_spawned') return { ...event, agent: idOf(event.agent) ?? event.agent };
  if (event.type !== 'session') return event;
  const id = idOf(event.id) ?? event.id;
  const { parent } = event;
  const session = parent && idOf(parent.session);
  if (parent && session) return { ...event, id, parent: { ...parent, session } };
  // The copy of a child that came alone is nobody's child.
  return { ...event, id, parent: id === event.id ? parent : undefined };
}

async function* relinkedLines(folder: string, ids: Map<string, string>): AsyncGenerator<string> {
  const idOf = (id: string): string | undefined => ids.get(join(dirname(folder), id));
  for await (const { events } of new LogReader(folder).chunks())
    yield events.map((event) => `${JSON.stringify(relink(event, idOf))}\n`).join('');
}

/**
 * Moves staged folders, each named by its id, among the sessions, and gives their ids there. All of them
 * arrive, or none. One whose id is taken gets another, so nothing is overwritten.
 */
export async function moveIn(staged: string[], home: Home, signal?: AbortSignal): Promise<string[]> {
  const ids = new Map<string, string>();
  await ensureFolder(home.sessions);
  try {
    for (const folder of staged) ids.set(folder, await claimId(basename(folder), home));
    const isAnyRenamed = [...ids].some(([folder, id]) => basename(folder) !== id);
    for (const [folder, id] of ids) {
      signal?.throwIfAborted();
      if (isAnyRenamed) await replaceFile(logPath(folder), relinkedLines(folder, ids));
      for (const name of await namesIn(folder)) {
        if (join(folder, name) !== logPath(folder))
          await move(join(folder, name), join(home.sessions, id, name));
      }
    }
    signal?.throwIfAborted();
    // A folder is no session until it has a log, so these go last and together.
    for (const [folder, id] of ids) await move(logPath(folder), logPath(join(home.sessions, id)));
    return [...ids.values()];
  } catch (error) {
    await Promise.allSettled([...ids.values()].map((id) => removeFolder(join(home.sessions, id))));
    throw error;
  }
}
