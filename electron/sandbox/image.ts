import { createHash } from 'node:crypto';
import { readdir, readFile } from 'node:fs/promises';
import { join, relative, sep } from 'node:path';
import { createInterface } from 'node:readline';
import { z } from 'zod';
import { type Engine, hasBridge, withEngine } from './engine';
import { SandboxError, statusOf } from './errors';

export interface BuildProgress {
  step: number;
  steps: number;
  line: string;
}

const REPOSITORY = 'afterimage-sandbox';
/** The default image as last built, under a name that a user's Dockerfile can build FROM. */
export const STABLE_IMAGE = `${REPOSITORY}:latest`;
/** dockerode puts a name into a URL as it is. */
const IMAGE_NAME = /^\w(?!.*\.\.)[\w./:@-]*$/;

/** Leaves out blank lines and the builder's notes on its layers, which would hide why a step failed. */
const TELLING_LINE = /^(?!\s*(?:$|--->|Removing intermediate container))/;

const BuildRecord = z.object({ stream: z.string(), status: z.string(), error: z.string() }).partial();

async function contextFiles(contextDir: string): Promise<string[]> {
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

/** Undefined when the engine has no such image, or no image could have that name. */
export function findImageId(engine: Engine, name: string): Promise<string | undefined> {
  return withEngine(`look for the image ${name}`, async () => {
    if (!IMAGE_NAME.test(name)) return undefined;
    try {
      return (await engine.docker.getImage(name).inspect()).Id;
    } catch (error) {
      if (statusOf(error) === 404 || statusOf(error) === 400) return undefined;
      throw error;
    }
  });
}

export async function hasImage(engine: Engine, name: string): Promise<boolean> {
  return (await findImageId(engine, name)) !== undefined;
}

/** The engine reports a failed build as one more record in a successful response. */
async function followBuild(
  output: NodeJS.ReadableStream,
  onProgress: (progress: BuildProgress) => void,
): Promise<void> {
  let progress: BuildProgress = { step: 0, steps: 0, line: '' };
  for await (const json of createInterface({ input: output, crlfDelay: Number.POSITIVE_INFINITY })) {
    const { stream, status, error } = BuildRecord.parse(JSON.parse(json));
    if (error) {
      throw new SandboxError(
        `The sandbox image failed to build: ${error.trim()}. Its last output was "${progress.line}". Check Docker's network access and disk space, then try again.`,
      );
    }
    for (const line of (stream ?? status ?? '').split(/[\r\n]+/).filter((text) => TELLING_LINE.test(text))) {
      const [, step = progress.step, steps = progress.steps] = /^step (\d+)\/(\d+)/i.exec(line) ?? [];
      progress = { step: Number(step), steps: Number(steps), line: line.trim() };
      onProgress(progress);
    }
  }
}

export async function buildImage(
  engine: Engine,
  contextDir: string,
  onProgress: (progress: BuildProgress) => void,
  signal?: AbortSignal,
): Promise<string> {
  const tag = await defaultImage(contextDir);
  const context = { context: contextDir, src: await contextFiles(contextDir) };
  const build = async (): Promise<string> => {
    const networkmode = (await hasBridge(engine)) ? 'default' : 'host';
    const options = { t: tag, networkmode, forcerm: true, abortSignal: signal };
    await followBuild(await engine.docker.buildImage(context, options), onProgress);
    await engine.docker.getImage(tag).tag({ repo: REPOSITORY, tag: 'latest' });
    return tag;
  };
  return withEngine('build the sandbox image', build, signal);
}
