import { createInterface } from 'node:readline';
import { z } from 'zod';
import type { BuildProgress } from '../backend';
import { BuildFailed } from '../errors';
import { contextFiles, DEFAULT_CONTEXT, defaultImage, REPOSITORY } from '../image/image';
import { type Engine, hasBridge } from './engine';

/** Leaves out blank lines and the builder's notes on its layers, which would hide why a step failed. */
const TELLING_LINE = /^(?!\s*(?:$|--->|Removing intermediate container))/;

/** Newer engines may give a failure in `errorDetail` alone. */
const BuildRecord = z
  .object({
    stream: z.string(),
    status: z.string(),
    error: z.string(),
    errorDetail: z.object({ message: z.string(), code: z.int() }).partial(),
  })
  .partial();

function failureOf({ error, errorDetail: detail }: z.infer<typeof BuildRecord>): string | undefined {
  return detail?.message || error || (detail?.code ? `a step ended with code ${detail.code}` : undefined);
}

/** The engine reports a failed build as one more record in a successful response. */
export async function followBuild(
  output: NodeJS.ReadableStream,
  onProgress: (progress: BuildProgress) => void,
): Promise<void> {
  let progress: BuildProgress = { step: 0, steps: 0, line: '' };
  for await (const json of createInterface({ input: output, crlfDelay: Number.POSITIVE_INFINITY })) {
    if (!json.trim()) continue;
    const record = BuildRecord.parse(JSON.parse(json));
    const { stream, status } = record;
    const error = failureOf(record);
    if (error) {
      throw new BuildFailed(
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
  const networkmode = (await hasBridge(engine, signal)) ? 'default' : 'host';
  const options = { t: tag, networkmode, forcerm: true, abortSignal: signal };
  await followBuild(await engine.docker.buildImage(context, options), onProgress);
  if (contextDir === DEFAULT_CONTEXT)
    await engine.docker.getImage(tag).tag({ repo: REPOSITORY, tag: 'latest', abortSignal: signal });
  return tag;
}
