import { join } from 'node:path';
import { z } from 'zod';
import { type EngineKind, Namespace } from '#shared/app/settings';
import type { ClusterPlace } from '../../sandbox/backend';
import { writeAtomically } from '../../store/files';
import type { Home } from '../../store/home';
import { readJsonFile } from '../../store/json';
import { choiceFor, type EngineChoice } from './desktops';

const Place = z.object({ context: z.string(), namespace: Namespace });

/** Beside the log and not in it, since a log can come from anyone and must not choose the user's cluster. */
function pathOf(home: Home, session: string): string {
  return join(home.sessions, session, 'cluster.json');
}

export async function recordEngine(
  home: Home,
  session: string,
  cluster: ClusterPlace | undefined,
): Promise<void> {
  if (cluster) await writeAtomically(pathOf(home, session), `${JSON.stringify(cluster)}\n`);
}

export function recordedCluster(home: Home, session: string): Promise<ClusterPlace | undefined> {
  return readJsonFile(pathOf(home, session), Place);
}

/** Where a session's desktops are: on Docker, unless it was started on a cluster from this data folder. */
export async function recordedEngine(
  home: Home,
  session: string,
): Promise<EngineChoice & { engine: EngineKind }> {
  const place = await recordedCluster(home, session);
  return place ? choiceFor(place) : { engine: 'docker' };
}

/** For a replay or a fork: what was asked for, or else the original's cluster, or else the settings. */
export async function inheritedEngine(
  home: Home,
  original: string,
  asked: EngineChoice,
): Promise<EngineChoice> {
  const recorded = await recordedEngine(home, original);
  const { engine, namespace } = asked;
  return engine || recorded.engine === 'docker' ? { engine, namespace } : recorded;
}
