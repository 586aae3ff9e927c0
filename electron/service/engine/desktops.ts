import { createHash } from 'node:crypto';
import { stat } from 'node:fs/promises';
import { hostname } from 'node:os';
import { join } from 'node:path';
import type { Settings } from '#shared/app/settings';
import { SessionId } from '#shared/log/events';
import { type Backend, CHECK_SESSION, type ClusterPlace, type ListedDesktop } from '../../sandbox/backend';
import type { DockerOptions } from '../../sandbox/docker/backend';
import { listDesktops, removeDesktop, stopDesktop } from '../../sandbox/lifecycle';
import type { Caller } from '../../sandbox/waiting';
import { ifMissing } from '../../store/files';
import type { Home } from '../../store/home';
import { lockHolder, tryLock } from '../../store/lock';
import { logPath } from '../../store/log-reader';
import { loadSettings } from '../../store/settings';
import type { Asker } from './shared-work';

/** How long after its session's last event a desktop that was left behind still runs. */
export const ORPHAN_MINUTES = 60;
/** How long it keeps its files, which covers an engine that stays off for a weekend. */
export const ORPHAN_DAYS = 7;

const RUNS_FOR_MS = ORPHAN_MINUTES * 60_000;
const STAYS_FOR_MS = ORPHAN_DAYS * 24 * 60 * 60_000;
const FIRST_CLEAN_UP_MS = 1000;
const CLEAN_UP_EVERY_MS = 5 * 60_000;

type Standing =
  | { standing: 'in use' | 'kept' | 'another home' | 'unknown session' }
  | { standing: 'orphan'; removeAt: number };

export type SurveyedDesktop = ListedDesktop & Standing;

/** A data folder, and the Backend that its service was given in place of the engine in the settings. */
export interface ServiceHome extends Home {
  backend?: Backend;
}

/** Hashed, because everyone who shares an engine can read its labels. */
function ownerOf({ root }: Home): string {
  return createHash('sha256').update(`${hostname()}\0${root}`).digest('hex').slice(0, 16);
}

/** What is left out comes from the settings. */
export type EngineChoice = Partial<Pick<Settings, 'engine' | 'namespace' | 'kubeContext'>>;

/** The choice that leads back to this place, whatever the settings and the current context become. */
export function choiceFor({ context, namespace }: ClusterPlace): Required<EngineChoice> {
  return { engine: 'kubernetes', namespace, kubeContext: context };
}

/** Connects to the chosen engine. Only that one's client is loaded. */
export async function findEngine(
  home: ServiceHome,
  { engine, namespace, kubeContext }: EngineChoice = {},
  options: Pick<DockerOptions, 'env' | 'background' | 'signal'> = {},
): Promise<Backend> {
  if (home.backend) return home.backend;
  const settings = await loadSettings(home, { engine, namespace, kubeContext });
  if (settings.engine === 'kubernetes') {
    const { connectKubernetes } = await import('../../sandbox/kubernetes/backend');
    const place = { context: settings.kubeContext, namespace: settings.namespace };
    return connectKubernetes({ ...place, owner: ownerOf(home), env: options.env });
  }
  const { connectDocker } = await import('../../sandbox/docker/backend');
  return connectDocker({ dockerHost: settings.dockerHost, owner: ownerOf(home), ...options });
}

/** Shows a slow engine or desktop as an activity. */
export function callerFor({ signal, onActivity }: Asker): Caller {
  return { signal, onWaiting: (what) => onActivity(what ? { kind: 'waiting', what } : null) };
}

async function lastActive(folder: string): Promise<number | undefined> {
  return (await stat(logPath(folder)).catch(ifMissing))?.mtimeMs;
}

async function standingOf(desktop: ListedDesktop, home: Home): Promise<Standing> {
  const { ours, kept, session, createdAt } = desktop;
  if (!ours) return { standing: 'another home' };
  if (kept) return { standing: 'kept' };
  if (session === CHECK_SESSION) return { standing: 'orphan', removeAt: createdAt + RUNS_FOR_MS };
  const folder = join(home.sessions, session);
  const activeAt = SessionId.safeParse(session).success ? await lastActive(folder) : undefined;
  // Without its folder there is no lock to say that nobody uses it. A clone of this machine may.
  if (activeAt === undefined) return { standing: 'unknown session' };
  if (await lockHolder(folder)) return { standing: 'in use' };
  return { standing: 'orphan', removeAt: activeAt + STAYS_FOR_MS };
}

/** Every desktop of Afterimage's on the engine, and what is to become of it. */
export async function surveyDesktops(
  backend: Backend,
  home: Home,
  caller: Caller = {},
): Promise<SurveyedDesktop[]> {
  const desktops = await listDesktops(backend, undefined, caller);
  return Promise.all(desktops.map(async (each) => ({ ...each, ...(await standingOf(each, home)) })));
}

/** What is due for an orphan, whose session was last active at this time. */
function dueFor({ running }: ListedDesktop, activeAt: number, now: number): typeof stopDesktop | undefined {
  if (activeAt + STAYS_FOR_MS <= now) return removeDesktop;
  return running && activeAt + RUNS_FOR_MS <= now ? stopDesktop : undefined;
}

async function clearOrphan(
  backend: Backend,
  home: Home,
  orphan: ListedDesktop & { removeAt: number },
  now: number,
  caller: Caller,
): Promise<void> {
  if (orphan.session === CHECK_SESSION) {
    if (orphan.removeAt <= now) await removeDesktop(backend, orphan.id, caller);
    return;
  }
  if (!dueFor(orphan, orphan.removeAt - STAYS_FOR_MS, now)) return;
  // The session may have gone on since the survey. Under its lock it cannot.
  const folder = join(home.sessions, orphan.session);
  const lock = await tryLock(folder);
  if (!lock) return;
  try {
    await dueFor(orphan, (await lastActive(folder)) ?? now, now)?.(backend, orphan.id, caller);
  } finally {
    await lock.release();
  }
}

/** Stops or removes the orphans whose time is up. One that will not go does not spare the others. */
export async function removeOrphans(
  backend: Backend,
  home: Home,
  now: number = Date.now(),
  caller: Caller = {},
): Promise<void> {
  for (const each of await surveyDesktops(backend, home, caller)) {
    if (each.standing === 'orphan') await clearOrphan(backend, home, each, now, caller).catch(() => {});
  }
}

/**
 * Removes orphans soon and then regularly, without keeping the process alive. Returns what stops it.
 * A cluster removes its own, by each pod's timer.
 */
export function startCleanUp(home: ServiceHome): () => void {
  const ending = new AbortController();
  const { signal } = ending;
  const options = { env: { ...process.env }, background: true, signal };
  const attempt = (): void => {
    findEngine(home, { engine: 'docker' }, options)
      .then((backend) => removeOrphans(backend, home, Date.now(), { signal }))
      // Whatever needs the engine reports its trouble, and `doctor` lists what is left.
      .catch(() => {});
  };
  const timers = [
    setTimeout(attempt, FIRST_CLEAN_UP_MS).unref(),
    setInterval(attempt, CLEAN_UP_EVERY_MS).unref(),
  ];
  return () => {
    timers.forEach(clearTimeout);
    ending.abort();
  };
}
