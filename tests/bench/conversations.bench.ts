import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import pLimit from 'p-limit';
import { formatCount } from '#shared/format';
import { appPaths } from '../../electron/paths';
import { Listing } from '../../electron/service/stored/listing';
import { findHome } from '../../electron/store/home';
import { freshRun } from '../support/agents/fresh-prompts';
import { setup as build } from '../support/setup/build';
import { traffic } from '../unit/import/other-agent';
import { PRINT_PEAK } from './peak.mjs';
import { formatMs, type Result, timed } from './report';

const CLI = join(appPaths.root, 'out/main/cli.js');
const TURNS = 4;
const IN_FLIGHT = 16;

type Run = { body: object; response: object }[];

/** All have the same task, screens and words, which is the hardest case. */
const withHistory = (index: number): Run =>
  traffic({
    task: 'Look.',
    name: `n${index}`,
    looks: [1, 2, 3],
    usesTools: true,
    repeatsItself: true,
    removal: 'placeholder',
    keeps: (number, total) => number > total - 2,
  });
const withFreshPrompts = (index: number): Run => freshRun(`Find hotel ${index}`, TURNS);

/** Every conversation takes a turn before any takes its next. */
function roundsOf(count: number, runOf: (index: number) => Run): Run[] {
  const runs = Array.from({ length: count }, (_, index) => runOf(index));
  return Array.from({ length: TURNS }, (_, turn) => runs.map((run) => run[turn]));
}

/** With the 256 files that macOS allows. */
function start(home: string, ...args: string[]) {
  const command = [process.execPath, PRINT_PEAK, CLI, ...args];
  return spawn('sh', ['-c', 'ulimit -n 256 && exec "$@"', 'sh', ...command], {
    env: { ...process.env, AFTERIMAGE_HOME: home },
    stdio: ['ignore', 'pipe', 'ignore'],
  });
}

/** Like `throughProxy`, it resolves to what the command printed last. */
async function byImport(rounds: Run[], home: string): Promise<string> {
  const log = join(home, 'log.jsonl');
  await writeFile(
    log,
    rounds.flat().map(({ body, response }) => `${JSON.stringify({ request: body, response })}\n`),
  );
  return text(start(home, 'import', log).stdout);
}

async function throughProxy(rounds: Run[], home: string): Promise<string> {
  const exchanges = rounds.flat();
  const upstream = createServer((incoming, response) => {
    const { response: reply } = exchanges[Number(incoming.headers['x-exchange'])];
    incoming.resume().on('end', () => response.end(JSON.stringify(reply)));
  });
  await once(upstream.listen(0, '127.0.0.1'), 'listening');
  const proxy = start(
    home,
    'proxy',
    '--upstream',
    `http://127.0.0.1:${(upstream.address() as AddressInfo).port}`,
  );
  const url = String(await once(proxy.stdout, 'data')).trim();
  const printed = text(proxy.stdout);
  try {
    let sent = 0;
    for (const round of rounds) {
      await pLimit(IN_FLIGHT).map(round, async ({ body }, index) => {
        const headers = { 'x-exchange': String(sent + index) };
        await (
          await fetch(`${url}/v1/messages`, { method: 'POST', headers, body: JSON.stringify(body) })
        ).text();
      });
      sent += round.length;
    }
  } finally {
    proxy.kill();
    upstream.close();
  }
  return printed;
}

async function measure(name: string, rounds: Run[], record: typeof byImport): Promise<Result> {
  const home = await mkdtemp(join(tmpdir(), 'afterimage-bench-'));
  try {
    let printed = '';
    const ms = await timed(async () => {
      printed = await record(rounds, home);
    });
    const peak = Number(printed.trim().split('\n').at(-1)) / 1e6;
    const { sessions } = await new Listing(findHome(home), {}).read(new Map());
    const isWhole =
      sessions.length === rounds[0].length && sessions.every(({ turns }) => turns === rounds.length);
    return {
      name,
      value: `${formatMs(ms / rounds.flat().length)} a request, ${peak.toFixed(0)} MB at peak`,
      target: { text: 'a whole session for each', met: isWhole },
    };
  } finally {
    await rm(home, { recursive: true });
  }
}

export default async function conversations(): Promise<Result[]> {
  build();
  const results: Result[] = [];
  for (const count of [250, 1000]) {
    const [histories, fresh] = [roundsOf(count, withHistory), roundsOf(count, withFreshPrompts)];
    const longRun = freshRun('Find a hotel', count).map((step) => [step]);
    const many = `${formatCount(count)} interleaved`;
    results.push(
      await measure(`Proxy: ${many} histories`, histories, throughProxy),
      await measure(`Import: ${many} histories`, histories, byImport),
      await measure(`Import: ${many} runs of fresh prompts`, fresh, byImport),
      await measure(`Import: one run of ${formatCount(count)} fresh prompts`, longRun, byImport),
    );
  }
  return results;
}
