import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { mkdtemp, readdir, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { Transformer } from '@napi-rs/image';
import { appPaths } from '../../electron/paths';
import { body, cassetteOf, harEntry, MESSAGES_URL, reply } from '../support/agents/other-logs';
import { setup as build } from '../support/setup/build';
import { PRINT_PEAK } from './peak.mjs';
import type { Result } from './report';

const LOG_BYTES = 500e6;
const LIMIT_MB = 400;

interface Layout {
  open: string;
  record(request: object, turn: number): string;
  between: string;
  close: string;
}

const LINES: Layout = { open: '', record: (request) => JSON.stringify(request), between: '\n', close: '\n' };
const ARRAY: Layout = { ...LINES, open: '[', between: ',', close: ']' };
const HAR: Layout = {
  open: '{"log":{"entries":[',
  record: (request, turn) =>
    JSON.stringify(harEntry(request, { content: { text: JSON.stringify(reply(turn)) } })),
  between: ',',
  close: ']}}',
};
const CASSETTE: Layout = {
  open: 'interactions:\n',
  record: (request) =>
    cassetteOf([{ request: { method: 'POST', uri: MESSAGES_URL, parsed_body: request } }])
      .replace('interactions:\n', '')
      .replace(/version: 1\n$/, ''),
  between: '',
  close: '',
};

/** `side` is that of a square of noise, which takes 4 bytes a pixel. */
const SCENARIOS = [
  { name: 'JSON Lines, keeping 2 images of 1 MB', layout: LINES, keep: 2, side: 500 },
  { name: 'JSON array, keeping 2 images of 1 MB', layout: ARRAY, keep: 2, side: 500 },
  { name: 'HAR, keeping 2 images of 1 MB', layout: HAR, keep: 2, side: 500 },
  { name: 'Cassette, keeping 2 images of 1 MB', layout: CASSETTE, keep: 2, side: 500 },
  { name: 'JSON Lines, keeping all images of 0.6 MB', layout: LINES, keep: Infinity, side: 400 },
  { name: 'HAR, keeping all images of 0.6 MB', layout: HAR, keep: Infinity, side: 400 },
];

/** Returns the number of different images in the log. */
async function writeLog(path: string, { layout, keep, side }: (typeof SCENARIOS)[number]): Promise<number> {
  const noise = Transformer.fromRgbaPixels(randomBytes(side * side * 4), side, side).pngSync();
  // Bytes after a PNG's end make it another file, without the wait for an encoder.
  const image = (turn: number): Buffer => Buffer.concat([noise, Buffer.from(String(turn))]);
  let turn = 0;
  function* pieces(): Generator<string> {
    for (let bytes = 0; bytes < LOG_BYTES; ) {
      const record = layout.record(body(++turn, { keep, image }), turn);
      bytes += record.length;
      yield (turn === 1 ? layout.open : layout.between) + record;
    }
    yield layout.close;
  }
  await writeFile(path, pieces());
  return turn - 1;
}

async function measure(scenario: (typeof SCENARIOS)[number], home: string): Promise<Result> {
  const log = join(home, 'log');
  const images = await writeLog(log, scenario);
  const args = [PRINT_PEAK, join(appPaths.root, 'out/main/cli.js'), 'import', log];
  const startedAt = performance.now();
  const { stdout } = await promisify(execFile)(process.execPath, args, {
    env: { ...process.env, AFTERIMAGE_HOME: home },
  });
  const seconds = (performance.now() - startedAt) / 1000;
  const [session, peakBytes, ...more] = stdout.trim().split('\n');
  if (more.length > 0) throw new Error('One conversation became several sessions.');
  const stored = (await readdir(join(home, 'sessions', session, 'images'))).length;
  const peak = Number(peakBytes) / 1e6;
  return {
    name: `500 MB: ${scenario.name}`,
    value: `${peak.toFixed(0)} MB at peak, ${seconds.toFixed(1)} s, ${stored} files for ${images} images`,
    target: { text: `under ${LIMIT_MB} MB, each image once`, met: peak < LIMIT_MB && stored === images },
  };
}

/**
 * The built command reads each layout once, in a process of its own. Its worker's heap is capped at 1,024 MB,
 * which makes V8 collect early. Nothing forces a collection.
 */
export default async function importing(): Promise<Result[]> {
  build();
  const results: Result[] = [];
  for (const scenario of SCENARIOS) {
    const home = await mkdtemp(join(tmpdir(), 'afterimage-bench-'));
    results.push(await measure(scenario, home).finally(() => rm(home, { recursive: true })));
  }
  return results;
}
