import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { createServer, request } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { Transformer } from '@napi-rs/image';
import { formatCount, formatDollars } from '#shared/format';
import { costOf } from '#shared/models/cost';
import { findModel } from '#shared/models/models';
import { listenOnLoopback } from '../../electron/loopback';
import { appPaths } from '../../electron/paths';
import { keepsLooking, runPlainAgent } from '../support/agents/plain-agent';
import { startFakeApi } from '../support/fake-api';
import { setup as build } from '../support/setup/build';
import { duration, median, type Result, repeat, timed } from './report';

const CLI = join(appPaths.root, 'out/main/cli.js');
const MODEL = 'claude-sonnet-5-5';
const KEPT = 3;
const TURNS = 50;
const MOST_COST = 0.6;
const LIMIT_MS = 100;
/** So many squares of noise make a request of just over 10 MB. */
const [IMAGES, SIDE] = [29, 256];
const ROUNDS = 11;
/** A model's least thinking time, in which the request before is recorded. */
const PAUSE_MS = 1000;
/** With the model's own 50, a turn then has the 150 tokens of text that the cache benchmark has. */
const OUTPUT = 'The window is open and the list is there. '.repeat(9);
const MARK = { cache_control: { type: 'ephemeral' } };

async function behindProxy<T>(upstream: string, work: (url: string) => Promise<T>): Promise<T> {
  const home = await mkdtemp(join(tmpdir(), 'afterimage-bench-'));
  const proxy = spawn(process.execPath, [CLI, 'proxy', '--keep', String(KEPT), '--upstream', upstream], {
    env: { ...process.env, AFTERIMAGE_HOME: home },
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  const exited = once(proxy, 'exit');
  try {
    const [line] = await Promise.race([once(proxy.stdout, 'data'), exited]);
    if (proxy.exitCode !== null) throw new Error('The proxy did not start.');
    return await work(String(line).trim());
  } finally {
    proxy.kill();
    await exited;
    await rm(home, { recursive: true });
  }
}

function resultsIn({ messages }) {
  return messages.flatMap(({ content }) => content).filter(({ type }) => type === 'tool_result');
}

function withOutput(body) {
  for (const { content } of resultsIn(body)) content.push({ type: 'text', text: OUTPUT });
  return body;
}

/** The same images as the proxy sends, with the usual marks: on the system prompt and at the tail. */
function prunedAndMarkedAtTail(body) {
  for (const { content } of resultsIn(body).slice(0, -KEPT))
    content[0] = { type: 'text', text: '[image omitted]' };
  return {
    ...body,
    ...MARK,
    system: [{ type: 'text', text: body.system, ...MARK }],
    thinking: { type: 'adaptive', block_binding: { prefix_mismatch_behavior: 'drop_block' } },
    betas: ['thinking-binding-controls-2026-08-01'],
  };
}

async function costOfRun(isProxied: boolean, prepare?): Promise<number> {
  const api = await startFakeApi({ script: keepsLooking });
  const run = (baseURL: string) =>
    runPlainAgent({ turns: TURNS, model: MODEL, prepare, baseURL, apiKey: api.key });
  const usages = await (isProxied ? behindProxy(api.url, run) : run(api.url)).finally(() => api.close());
  const costs = usages.map((usage) =>
    costOf(
      {
        input: usage.input_tokens,
        cacheRead: usage.cache_read_input_tokens,
        cacheWrite: usage.cache_creation_input_tokens,
        output: usage.output_tokens,
      },
      findModel(MODEL).price,
    ),
  );
  return costs.reduce((sum, cost) => sum + cost);
}

/** Tail marks lose by writing the history again each turn, so the ratio depends on how much text that has. */
async function cost(name: string, prepare, most?: number): Promise<Result[]> {
  const ours = await costOfRun(true, prepare);
  const atTail = await costOfRun(false, (body) => prunedAndMarkedAtTail(prepare(body)));
  const target = most === undefined ? undefined : { text: `at most ${most}`, met: ours / atTail <= most };
  return [
    {
      name: `${TURNS} turns at N = ${KEPT}, ${name}: proxied, and marked at the tail`,
      value: [ours, atTail].map(formatDollars).join(', '),
    },
    { name: '  ratio', value: (ours / atTail).toFixed(2), target },
  ];
}

function largeBody(task: string): Buffer {
  const steps = Array.from({ length: IMAGES }, (_, step) => {
    const data = Transformer.fromRgbaPixels(randomBytes(SIDE * SIDE * 4), SIDE, SIDE)
      .pngSync()
      .toString('base64');
    const content = [{ type: 'image', source: { type: 'base64', media_type: 'image/png', data } }];
    return [
      { role: 'assistant', content: [{ type: 'tool_use', id: `toolu_${step}`, name: 'look', input: {} }] },
      { role: 'user', content: [{ type: 'tool_result', tool_use_id: `toolu_${step}`, content }] },
    ];
  });
  const messages = [{ role: 'user', content: task }, ...steps.flat()];
  return Buffer.from(JSON.stringify({ model: MODEL, max_tokens: 100, messages }));
}

async function delay(kind: string, task: string): Promise<Result[]> {
  const body = largeBody(task);
  const upstream = createServer(async (incoming, response) => {
    await once(incoming.resume(), 'end');
    response.end(incoming.headers['content-length']);
  });
  const direct = `http://127.0.0.1:${await listenOnLoopback(upstream, 0)}`;
  async function send(url: string): Promise<void> {
    const [answer] = await once(request(`${url}/v1/messages`, { method: 'POST' }).end(body), 'response');
    const isRewritten = Number(await buffer(answer)) < body.length / 2;
    if (isRewritten === (url === direct)) throw new Error(`The wrong body arrived from ${url}.`);
  }
  const added = await behindProxy(direct, (proxied) =>
    repeat(ROUNDS, async () => {
      await sleep(PAUSE_MS);
      const floor = await timed(() => send(direct));
      return (await timed(() => send(proxied))) - floor;
    }),
  ).finally(() => upstream.close());
  return [
    duration(`Added to ${formatCount(body.length)} bytes of ${kind}, median`, median(added), LIMIT_MS),
    duration('  the slowest', Math.max(...added)),
  ];
}

/**
 * Costs come from the fake API's usage, output included. For the delay, a body goes directly and through the
 * proxy 11 times each, a second apart, and the suite fails unless it was rewritten.
 */
export default async function proxyBudget(): Promise<Result[]> {
  build();
  return [
    ...(await cost('about 150 tokens of text a turn', withOutput, MOST_COST)),
    ...(await cost('about 50', (body) => body)),
    ...(await delay('ASCII', 'Look around')),
    // One such character makes the proxy search the whole text for more.
    ...(await delay('UTF-8', 'Look → click')),
  ];
}
