import { join } from 'node:path';
import type { Activity } from '#shared/contract';
import type { SandboxOptions } from '#shared/events';
import { appPaths } from '../paths';
import type { Engine } from '../sandbox/engine';
import { buildImage, defaultImage, hasImage } from '../sandbox/image';

export type OnActivity = (activity: Activity) => void;

const CONTEXT = join(appPaths.resources, 'sandbox');

export async function isDefaultImageBuilt(engine: Engine): Promise<boolean> {
  return hasImage(engine, await defaultImage(CONTEXT));
}

/** Returns the image's name. */
export function buildDefaultImage(
  engine: Engine,
  onActivity: OnActivity,
  signal?: AbortSignal,
): Promise<string> {
  return buildImage(engine, CONTEXT, (progress) => onActivity({ kind: 'building', ...progress }), signal);
}

/** The name of the image that a session asks for. Ours is built on its first use. */
export async function prepareImage(
  engine: Engine,
  { image }: SandboxOptions,
  onActivity: OnActivity,
  signal?: AbortSignal,
): Promise<string> {
  if (image) return image;
  return (await isDefaultImageBuilt(engine))
    ? defaultImage(CONTEXT)
    : buildDefaultImage(engine, onActivity, signal);
}
