import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdtemp, readdir, rm } from 'node:fs/promises';
import { createServer, request, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { Transformer } from '@napi-rs/image';
import { formatCount } from '#shared/format';
import { appPaths } from '../../electron/paths';
import { findHome } from '../../electron/store/home';
import { LogReader } from '../../electron/store/log-reader';
import { setup as build } from '../support/setup/build';
import { duration, formatMs, median, type Result, repeat } from './report';

const CLI = join(appPaths.root, 'out/main/cli.js');
const LIMIT_MS = 10;
const KEPT = 3;
/** Turns in a row, so that a request meets the recording of those before it. */
const STRETCH = 20;
/** Three such squares of noise make a request of just over 1 MB. */
const SIDE = 256;

interface Pace {
  name: string;
  turns: number;
  /** How long the upstream takes to begin its answer. */
  thinkingMs: number;
  pauseMs: number;
}

const PACES: Pace[] = [
  { name: 'with pauses', turns: 40, thinkingMs: 0, pauseMs: 150 },
  { name: 'back to back, answered after 100 ms', turns: 40, thinkingMs: 100, pauseMs: 0 },
  { name: 'back to back, answered at once', turns: 200, thinkingMs: 0, pauseMs: 0 },
];

/** The least that any proxy in Node does, for telling our delay from the machine's. */
const BARE_PIPE = `
  const { createServer, request } = require('node:http');
  const server = createServer((incoming, response) => {
    const { method, headers, url } = incoming;
    incoming.pipe(request(process.argv[1] + url, { method, headers }, (answer) => answer.pipe(response)));
  }).listen(0, '127.0.0.1', () => console.log('http://127.0.0.1:' + server.address().port));`;

const callAt = (turn: number): object => ({ type: 'tool_use', id: `toolu_${turn}`, name: 'look', input: {} });

function noise(): object {
  const data = Transformer.fromRgbaPixels(randomBytes(SIDE * SIDE * 4), SIDE, SIDE)
    .pngSync()
    .toString('base64');
  return { type: 'image', source: { type: 'base64', media_type: 'image/png', data } };
}

/** The requests of an agent that takes a new screenshot each turn and keeps the last three. */
function requestsOf(turns: number): Buffer[] {
  const screenshots = Array.from({ length: turns + KEPT - 1 }, noise);
  return Array.from({ length: turns }, (_, turn) => {
    const steps = screenshots.slice(0, turn + KEPT).flatMap((screenshot, step) => {
      const content = [step < turn ? { type: 'text', text: '[image removed]' } : screenshot];
      return [
        { role: 'assistant', content: [callAt(step)] },
        { role: 'user', content: [{ type: 'tool_result', tool_use_id: `toolu_${step}`, content }] },
      ];
    });
    const messages = [{ role: 'user', content: 'Look around' }, ...steps];
    return Buffer.from(JSON.stringify({ model: 'claude-haiku-4-5', max_tokens: 100, messages }));
  });
}

/** It parses nothing, so that its own time does not hide the proxy's. */
async function startUpstream(thinkingMs: number): Promise<Server> {
  const server = createServer(async (incoming, response) => {
    await once(incoming.resume(), 'end');
    if (thinkingMs > 0) await sleep(thinkingMs);
    const content = [callAt(Number(incoming.headers['x-turn']) + KEPT)];
    const usage = { input_tokens: 1, output_tokens: 1 };
    response.end(
      JSON.stringify({ type: 'message', role: 'assistant', content, stop_reason: 'tool_use', usage }),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server;
}

async function firstByteMs(url: string, body: Buffer, turn: number): Promise<number> {
  const headers = { 'x-turn': turn, 'x-api-key': 'sk-ant-a-key-for-the-benchmark' };
  const startedAt = performance.now();
  const [answer] = await once(
    request(`${url}/v1/messages`, { method: 'POST', headers }).end(body),
    'response',
  );
  await once(answer, 'readable');
  const ms = performance.now() - startedAt;
  await buffer(answer);
  if (answer.statusCode !== 200) throw new Error(`${url} answered ${answer.statusCode}.`);
  return ms;
}

async function checkRecorded(home: string, turns: number): Promise<void> {
  const { sessions } = findHome(home);
  const ids = await readdir(sessions);
  const { events } = await new LogReader(join(sessions, ids[0])).read();
  const replies = events.filter((event) => event.type === 'reply' && event.usage.output > 0).length;
  const images = (await readdir(join(sessions, ids[0], 'images'))).length;
  if (ids.length === 1 && replies === turns && images === turns + KEPT - 1) return;
  throw new Error(`${turns} turns left ${ids.length} sessions, ${replies} replies and ${images} images.`);
}

async function measure({ name, turns, thinkingMs, pauseMs }: Pace): Promise<Result[]> {
  const bodies = requestsOf(turns);
  const home = await mkdtemp(join(tmpdir(), 'afterimage-bench-'));
  const upstream = await startUpstream(thinkingMs);
  const directUrl = `http://127.0.0.1:${(upstream.address() as AddressInfo).port}`;
  const proxy = spawn(process.execPath, [CLI, 'proxy', '--upstream', directUrl], {
    env: { ...process.env, AFTERIMAGE_HOME: home },
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  const exited = once(proxy, 'exit');
  const pipe = spawn(process.execPath, ['-e', BARE_PIPE, directUrl], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  try {
    const [line] = await Promise.race([once(proxy.stdout, 'data'), exited]);
    if (proxy.exitCode !== null) throw new Error('The proxy did not start.');
    const proxyUrl = String(line).trim();
    const direct: number[] = [];
    const proxied: number[] = [];
    const piped: number[] = [];
    const pipeUrl = String(await once(pipe.stdout, 'data')).trim();
    // They take stretches in turn, so that a busy spell slows all.
    await repeat(turns / STRETCH, async (stretch) => {
      for (const [url, times] of [
        [directUrl, direct],
        [pipeUrl, piped],
        [proxyUrl, proxied],
      ] as const) {
        for (let turn = stretch * STRETCH; turn < (stretch + 1) * STRETCH; turn++) {
          if (pauseMs > 0) await sleep(pauseMs);
          times.push(await firstByteMs(url, bodies[turn], turn));
        }
      }
    });
    proxy.kill();
    await exited;
    await checkRecorded(home, turns);

    const [added, floor] = [proxied, piped].map((times) =>
      times.map((ms, turn) => ms - direct[turn]).sort((a, b) => a - b),
    );
    const size = `${formatCount(bodies[0].length)} bytes`;
    return [
      {
        name: `First byte, direct and proxied: ${turns} × ${size}, ${name}`,
        value: [direct, proxied].map((times) => formatMs(median(times))).join(', '),
      },
      duration('  added, median', median(added)),
      duration('  added, 95th percentile', added[Math.floor(turns * 0.95)], LIMIT_MS),
      duration('  the same, through a bare pipe', floor[Math.floor(turns * 0.95)]),
    ];
  } finally {
    pipe.kill();
    proxy.kill();
    await exited;
    upstream.close();
    await rm(home, { recursive: true });
  }
}

/** Direct and proxied times are compared request by request. It fails unless every reply and image was recorded. */
export default async function proxyDelay(): Promise<Result[]> {
  build();
  return (await repeat(PACES.length, (index) => measure(PACES[index]))).flat();
}
