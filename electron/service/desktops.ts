import { join } from 'node:path';
import type { Activity, Readiness } from '#shared/contract';
import { messageOf } from '#shared/errors';
import type { EventOf } from '#shared/events';
import { appPaths } from '../paths';
import { connectEngine } from '../sandbox/engine';
import { buildImage, defaultImage, hasImage } from '../sandbox/image';
import { Sandbox } from '../sandbox/sandbox';

type OnActivity = (activity: Activity) => void;

const CONTEXT = join(appPaths.resources, 'sandbox');

export async function checkDocker(): Promise<Readiness['docker']> {
  try {
    const engine = await connectEngine();
    const imageBuilt = await hasImage(engine, await defaultImage(CONTEXT));
    return { ready: true, address: engine.address, version: engine.version, imageBuilt };
  } catch (error) {
    return { ready: false, problem: messageOf(error) };
  }
}

/** Returns the image's name. */
export async function buildDefaultImage(onActivity: OnActivity, signal?: AbortSignal): Promise<string> {
  const report = (progress: Omit<Activity & { kind: 'building' }, 'kind'>): void =>
    onActivity({ kind: 'building', ...progress });
  return buildImage(await connectEngine(), CONTEXT, report, signal);
}

/** Starts a session's desktop, and builds our image first if this is its first use. */
export async function openDesktop(
  { id, sandbox }: EventOf<'session'>,
  onActivity: OnActivity,
  signal: AbortSignal,
): Promise<Sandbox> {
  const engine = await connectEngine();
  const image = sandbox.image ?? (await defaultImage(CONTEXT));
  if (!sandbox.image && !(await hasImage(engine, image))) await buildDefaultImage(onActivity, signal);
  onActivity({ kind: 'starting' });
  return Sandbox.start(engine, { ...sandbox, image, session: id }, signal);
}
