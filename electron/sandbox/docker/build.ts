import { createInterface } from 'node:readline';
import { stripVTControlCharacters } from 'node:util';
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
  // A record may end in the middle of a line.
  let unfinished = '';
  function take(text: string): void {
    const lines = (unfinished + text).split(/[\r\n]/);
    unfinished = lines.pop() ?? '';
    for (const line of lines.map(stripVTControlCharacters).filter((each) => TELLING_LINE.test(each))) {
      const [, step = progress.step, steps = progress.steps] = /^step (\d+)\/(\d+)/i.exec(line) ?? [];
      progress = { step: Number(step), steps: Number(steps), line: line.trim() };
      onProgress(progress);
    }
  }

  for await (const json of createInterface({ input: output, crlfDelay: Number.POSITIVE_INFINITY })) {
    if (!json.trim()) continue;
    const record = BuildRecord.parse(JSON.parse(json));
    take(record.stream ?? `\n${record.status ?? ''}\n`);
    const error = failureOf(record);
    if (error) {
      throw new BuildFailed(
        `The sandbox image failed to build: ${error.trim()}. Its last output was "${progress.line}". Check Docker's network access and disk space, then try again.`,
      );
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
