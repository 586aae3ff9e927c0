import { createHash } from 'node:crypto';
import { readdir, readFile } from 'node:fs/promises';
import { join, relative, sep } from 'node:path';
import { appPaths } from '../../paths';
import type { Backend } from '../backend';
import { type Caller, withEngine } from '../waiting';

export const DEFAULT_CONTEXT = join(appPaths.resources, 'sandbox');
export const REPOSITORY = 'afterimage-sandbox';
/** The default image as last built, under a name that a user's Dockerfile can build FROM. */
export const STABLE_IMAGE = `${REPOSITORY}:latest`;

export async function contextFiles(contextDir: string): Promise<string[]> {
  const entries = await readdir(contextDir, { recursive: true, withFileTypes: true });
  return entries
    .filter((entry) => entry.isFile())
    .map((entry) => relative(contextDir, join(entry.parentPath, entry.name)).replaceAll(sep, '/'))
    .sort();
}

/** The tag holds a hash of the context, so a change to any of its files asks for a new build. */
export async function defaultImage(contextDir: string): Promise<string> {
  const hash = createHash('sha256');
  for (const file of await contextFiles(contextDir)) {
    const content = await readFile(join(contextDir, file));
    hash.update(`${file}\0${content.length}\0`).update(content);
  }
  return `${REPOSITORY}:${hash.digest('hex').slice(0, 12)}`;
}

export function findImageId(backend: Backend, name: string, caller?: Caller): Promise<string | undefined> {
  return withEngine(
    backend,
    `look for the image ${name}`,
    ({ signal }) => backend.findImage(name, signal),
    caller,
  );
}

export async function hasImage(backend: Backend, name: string, caller?: Caller): Promise<boolean> {
  return (await findImageId(backend, name, caller)) !== undefined;
}
