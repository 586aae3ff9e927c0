import { fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { constants, deflateRawSync } from 'node:zlib';
import { build } from 'vite';
import { formatBytes, formatCount } from '#shared/format';
import { appPaths } from '../../electron/paths';
import { cropFrame, decodeFrame } from '../../electron/sandbox/frame';
import { computer, startFakeApi } from '../support/fake-api';
import { median, type Result } from './report';
import type { Reading } from './sweep/subject';

const RUNS = 200;
/** One more than N, so that the last request is as large as any later one would be. */
const CLICKS = 4;
const MOST_BYTES = 2e9;
const DEADLINE_MS = 10 * 60_000;
const TILE = 64;
const BUNDLE_FOLDER = join(appPaths.root, 'out', 'bench-sweep');

/** The sample session's largest screenshot, as a VNC server sends one: in raw ZRLE tiles, deflated. */
async function realPicture(): Promise<Buffer> {
  const folder = join(appPaths.resources, 'sample', 'images');
  const files = await Promise.all((await readdir(folder)).map((name) => readFile(join(folder, name))));
  const frame = await decodeFrame(files.reduce((a, b) => (a.length > b.length ? a : b)));
  if (frame.width !== 1280 || frame.height !== 800) throw new Error('The sample is not 1280×800.');
  const tiles = [];
  for (let y = 0; y < frame.height; y += TILE) {
    for (let x = 0; x < frame.width; x += TILE) {
      const { pixels } = cropFrame(frame, { x, y, width: TILE, height: Math.min(TILE, frame.height - y) });
      tiles.push(
        Buffer.of(0),
        pixels.filter((_, index) => index % 4 < 3),
      );
    }
  }
  return deflateRawSync(Buffer.concat(tiles), { finishFlush: constants.Z_SYNC_FLUSH });
}

/** Answers a turn only once every run has asked for it, so the sweep ends only if all go at once. */
function inLockstep() {
  const held = new Map<number, (() => void)[]>();
  async function script({ index, body }) {
    const turn = body.messages.filter(({ role }) => role === 'assistant').length;
    const waiting = held.get(turn) ?? [];
    held.set(turn, waiting);
    await new Promise<void>((resolve) => {
      if (waiting.push(resolve) === RUNS) for (const answer of waiting) answer();
    });
    if (turn === CLICKS) return { text: 'Done.' };
    return { text: 'Clicking.', calls: [computer('left_click', { coordinate: [index % 1280, turn] })] };
  }
  return { script, fewestAtOnce: () => Math.min(...[...held.values()].map(({ length }) => length)) };
}

/**
 * The desktops are the in-memory Backend's, the fake API is in another process, and a window's connection listens.
 * A real engine would add its connections. Open files are counted once a second.
 */
export default async function sweep(): Promise<Result[]> {
  // Bundled as the app is, since a TypeScript loader would add its own memory.
  await build({
    root: appPaths.root,
    configFile: false,
    logLevel: 'warn',
    build: { ssr: 'tests/bench/sweep/subject.ts', outDir: BUNDLE_FOLDER, target: 'node20.19' },
  });
  const home = await mkdtemp(join(tmpdir(), 'afterimage-bench-'));
  const picture = join(home, 'picture');
  await writeFile(picture, await realPicture());
  const { script, fewestAtOnce } = inLockstep();
  const api = await startFakeApi({ script, keepBodies: false });
  const startedAt = performance.now();
  const subject = fork(join(BUNDLE_FOLDER, 'subject.js'), [picture, String(RUNS)], {
    execArgv: [],
    timeout: DEADLINE_MS,
    env: { ...process.env, AFTERIMAGE_HOME: home, ANTHROPIC_BASE_URL: api.url, ANTHROPIC_API_KEY: api.key },
  });
  let reading: Reading | undefined;
  subject.on('message', (message: Reading) => (reading = message));
  await once(subject, 'close');
  const seconds = (performance.now() - startedAt) / 1000;
  await api.close();
  await rm(home, { recursive: true });
  if (!reading) throw new Error(`The sweep did not end. ${fewestAtOnce()} runs reached its last turn.`);

  const { successes, screenshots, peakRss, cpuSeconds, descriptors } = reading;
  const all = (count: number) => ({ text: String(RUNS), met: count === RUNS });
  return [
    {
      name: 'Simulated: requests open at once, on every turn',
      value: String(fewestAtOnce()),
      target: all(fewestAtOnce()),
    },
    { name: 'Simulated: runs that succeeded', value: String(successes), target: all(successes) },
    {
      name: 'Simulated: distinct screenshots',
      value: `${formatCount(screenshots.length)} of ${formatBytes(median(screenshots))}`,
    },
    {
      name: 'Simulated: peak RSS',
      value: formatBytes(peakRss),
      target: { text: 'under 2 GB', met: peakRss < MOST_BYTES },
    },
    { name: 'Simulated: most open files and sockets', value: String(descriptors || 'not known') },
    {
      name: 'Simulated: time',
      value: `${seconds.toFixed(0)} s, with ${cpuSeconds.toFixed(0)} s of processor time`,
    },
  ];
}
