import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { chromium } from 'playwright';
import { formatBytes, formatCount } from '#shared/format';
import type { Image } from '#shared/log/content';
import { appPaths } from '../../electron/paths';
import { logPath } from '../../electron/store/log-reader';
import { setup as build } from '../support/setup/build';
import { longSession } from './long-session';
import { needChromium } from './needs';
import { preload } from './peak.mjs';
import { duration, formatMs, median, type Result, repeat, timed } from './report';

const CLI = join(appPaths.root, 'out/main/cli.js');
const ROUNDS = 15;
const SESSIONS = { few: 100, many: 2000, turns: 10 };
const LONG_TURNS = [10_000, 15_000];
/** A page goes on collecting the garbage of its own loading for about half a minute. */
const IDLE = { settleMs: 40_000, watchMs: 30_000 };
const TARGETS = { version: 2, plan: 4, list: 2, streaming: 1.25, idlePercent: 1 };

/** Makes a process report its own use of the machine: when it is asked, and as it ends. */
const METER = preload(`
  const { writeSync } = await import('node:fs');
  const report = () => writeSync(3, JSON.stringify({ ...process.resourceUsage(), peak: ownPeak() }) + '\\n');
  process.on('SIGUSR2', report).on('exit', report);`);

/** With a bare environment, since a variable such as NODE_EXTRA_CA_CERTS slows Node's own start and flatters a ratio. */
function start(home: string, args: string[]) {
  const env = { AFTERIMAGE_HOME: home, DOCKER_HOST: `unix://${join(home, 'no-engine.sock')}` };
  const child = spawn(process.execPath, args, { env, stdio: ['ignore', 'pipe', 'ignore', 'pipe'] });
  const reports = createInterface(child.stdio[3])[Symbol.asyncIterator]();
  const usage = async (): Promise<NodeJS.ResourceUsage & { peak: number }> =>
    JSON.parse((await reports.next()).value);
  return { child, usage, closed: once(child, 'close') };
}

async function run(home: string, args: string[]) {
  const { child, usage, closed } = start(home, args);
  let bytes = 0;
  for await (const chunk of child.stdout) bytes += chunk.length;
  const [code] = await closed;
  if (code !== 0) throw new Error(`node ${args.join(' ')} ended with ${code}.`);
  return { bytes, usage };
}

/** The median time of each. They take turns, so that a busy spell slows all. */
async function race(...runs: (() => Promise<unknown>)[]): Promise<number[]> {
  const rounds = await repeat(ROUNDS, () => repeat(runs.length, (index) => timed(runs[index])));
  return runs.map((_, index) => median(rounds.map((round) => round[index])));
}

function ratio(name: string, value: number, base: number, most: number, format = formatMs): Result {
  return {
    name,
    value: `${format(value)} ÷ ${format(base)} = ${(value / base).toFixed(2)}`,
    target: { text: `at most ${most}`, met: value / base <= most },
  };
}

/** No command here reads a pixel, so the images have no files. */
async function writeSessions(home: string, count: number, turns: number): Promise<string> {
  const screenshots = Array.from({ length: turns }, (_, index): Image => {
    const id = index.toString(16).padStart(64, '0');
    const ref = { id, bytes: 55_000 + index, width: 1280, height: 800, mediaType: 'image/png' } as const;
    return { type: 'image', kind: 'screenshot', ref };
  });
  const [header, ...events] = longSession(screenshots).events;
  const rest = events.map((event) => `${JSON.stringify(event)}\n`).join('');
  for (let index = 0; index < count; index++) {
    const id = `session-${index}`;
    const folder = join(home, 'sessions', id);
    await mkdir(join(folder, 'lock'), { recursive: true });
    await writeFile(join(folder, 'lock', '1'), '');
    await writeFile(logPath(folder), `${JSON.stringify({ ...header, id, at: index + 1 })}\n${rest}`);
  }
  return home;
}

async function starting(home: string): Promise<Result[]> {
  const commands = [
    ['-e', '0'],
    [CLI, '--version'],
    [CLI, 'plan', 'sample'],
  ];
  const [node, version, plan] = await race(...commands.map((args) => () => run(home, args)));
  return [
    ratio('`--version` ÷ `node -e 0`', version, node, TARGETS.version),
    ratio('`plan sample` ÷ `node -e 0`', plan, node, TARGETS.plan),
  ];
}

async function listing(few: string, many: string): Promise<Result[]> {
  const lists = [few, many].map((home) => () => run(home, [CLI, 'list']));
  const [firstOfFew, firstOfMany] = await repeat(lists.length, (index) => timed(lists[index]));
  const [short, long] = await race(...lists);
  return [
    ratio(`\`list\` of ${formatCount(SESSIONS.many)} sessions ÷ ${SESSIONS.few}`, long, short, TARGETS.list),
    duration(`\`list\` of ${SESSIONS.few} that were never listed`, firstOfFew),
    duration(`\`list\` of ${formatCount(SESSIONS.many)} that were never listed`, firstOfMany),
  ];
}

/** The session itself takes memory by the turn. What the output adds shows against the same plan in ranges. */
async function streaming(home: string, turns: number): Promise<Result> {
  await writeSessions(home, 1, turns);
  const [spelled, ranges] = await repeat(2, async (index) => {
    const { bytes, usage } = await run(home, [
      METER,
      CLI,
      'plan',
      'session-0',
      ['--json', '--ranges'][index],
    ]);
    return { bytes, peak: (await usage()).peak };
  });
  const outputs = `\`plan --json\` (${formatBytes(spelled.bytes)}) ÷ \`--ranges\` (${formatBytes(ranges.bytes)})`;
  const name = `Peak RSS at ${formatCount(turns)} turns, ${outputs}`;
  return ratio(name, spelled.peak, ranges.peak, TARGETS.streaming, formatBytes);
}

async function idling(home: string, executablePath: string): Promise<Result> {
  const browser = await chromium.launch({ executablePath });
  const { child, usage, closed } = start(home, [METER, CLI, 'serve']);
  try {
    const [url] = await once(createInterface(child.stdout), 'line');
    const page = await browser.newPage();
    await page.goto(url);
    await page
      .getByRole('button', { name: /A long task/ })
      .first()
      .waitFor();
    const devTools = await page.context().newCDPSession(page);
    await devTools.send('Performance.enable');
    const cpuMs = async (): Promise<number[]> => {
      child.kill('SIGUSR2');
      const { userCPUTime, systemCPUTime } = await usage();
      const { metrics } = await devTools.send('Performance.getMetrics');
      return [
        (userCPUTime + systemCPUTime) / 1000,
        metrics.find(({ name }) => name === 'ProcessTime').value * 1000,
      ];
    };
    await sleep(IDLE.settleMs);
    const before = await cpuMs();
    await sleep(IDLE.watchMs);
    const [server, tab] = (await cpuMs()).map((ms, index) => (100 * (ms - before[index])) / IDLE.watchMs);
    return {
      name: `Share of a core, idle page over ${formatCount(SESSIONS.many)} sessions: server + page`,
      value: `${server.toFixed(2)}% + ${tab.toFixed(2)}%`,
      target: { text: `under ${TARGETS.idlePercent}%`, met: server + tab < TARGETS.idlePercent },
    };
  } finally {
    await browser.close();
    child.kill();
    await closed;
  }
}

/** Listed sessions have 10 turns each. The idle page is watched for 30 s, once it has had 40 s to settle. */
export default async function cli(): Promise<Result[]> {
  const executablePath = needChromium();
  build();
  const root = await mkdtemp(join(tmpdir(), 'afterimage-bench-'));
  try {
    const results = await starting(join(root, 'empty'));
    const few = await writeSessions(join(root, 'few'), SESSIONS.few, SESSIONS.turns);
    const many = await writeSessions(join(root, 'many'), SESSIONS.many, SESSIONS.turns);
    results.push(...(await listing(few, many)));
    for (const turns of LONG_TURNS) results.push(await streaming(join(root, 'long'), turns));
    return [...results, await idling(many, executablePath)];
  } finally {
    await rm(root, { recursive: true });
  }
}
