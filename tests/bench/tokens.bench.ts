import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { Preview } from '#shared/forecast/preview';
import { Conversation } from '#shared/log/conversation';
import type { SessionEvent } from '#shared/log/events';
import { reportedInput, totalInput } from '#shared/models/cost';
import { findModel } from '#shared/models/models';
import { FITTED } from '#shared/models/text-tokens';
import { unseenInput } from '#shared/plan/unseen';
import { convert } from '../../electron/import/convert';
import { LogReader } from '../../electron/store/log-reader';
import { Skipped } from './needs';
import { median, type Result } from './report';

type Constants = typeof FITTED;

interface Sample {
  repository: string;
  isWhole: boolean;
  /** The request alone, as imported. The estimate never sees its usage. */
  events: SessionEvent[];
  reported: number;
}

const SHIPPED = { ...FITTED };
/** Where every fit starts: round guesses. */
const GUESS: Constants = {
  lateLetter: 0.1,
  capital: 0.2,
  jumble: 0.5,
  joinedSymbol: 0.5,
  wideByte: 0.5,
  jsonByte: 0.25,
  request: 5,
  block: 5,
  call: 30,
  argument: 10,
  result: 20,
  tool: 10,
  deferredPrompt: 50,
  thinkingPrompt: 20,
  adaptivePrompt: 20,
  schemaPrompt: 100,
};
const NAMES = Object.keys(GUESS) as (keyof Constants)[];
/** Counts are whole numbers, so a fraction of these would be lost. */
const WHOLE = new Set([
  'request',
  'block',
  'call',
  'argument',
  'result',
  'deferredPrompt',
  'thinkingPrompt',
  'adaptivePrompt',
]);
/** What it costs to double a guess, against an error of 100% in one request. */
const STIFFNESS = 0.1;

async function importSessions(path: string, folder: string): Promise<SessionEvent[][]> {
  const { sessions } = await convert({ path, name: 'log', folder }, {});
  return Promise.all(sessions.map(async (id) => (await new LogReader(join(folder, id)).read()).events));
}

/**
 * Each line is `{source, whole, request, usage}`: `owner/repository@commit`, whether the body holds all its
 * input, the Messages body, and the usage that the API reported.
 */
async function readRows(path: string) {
  const lines = (await readFile(path, 'utf8')).split('\n');
  return lines.filter((line) => line.trim()).map((line) => JSON.parse(line));
}

async function readSamples(path: string, folder: string): Promise<Sample[]> {
  const samples: Sample[] = [];
  for (const { source, whole, request, usage } of await readRows(path)) {
    const file = join(folder, 'request.json');
    await writeFile(file, JSON.stringify(request));
    const [events] = await importSessions(file, folder);
    const reported = totalInput({
      input: usage.input_tokens,
      cacheRead: usage.cache_read_input_tokens ?? 0,
      cacheWrite: usage.cache_creation_input_tokens ?? 0,
      output: 0,
    });
    samples.push({ repository: source.split('@')[0], isWhole: whole, events, reported });
  }
  return samples;
}

function rowsOf(events: SessionEvent[]) {
  const conversation = new Conversation(events);
  return new Preview(conversation, findModel(conversation.next.envelope.setup.model)).asSent;
}

/** Signed, as shares of the reported input. */
function errorsUnder(constants: Constants, samples: Sample[]): number[] {
  Object.assign(FITTED, constants);
  const errors = samples.map(({ events, reported }) => rowsOf(events).at(-1).inputTokens / reported - 1);
  Object.assign(FITTED, SHIPPED);
  return errors;
}

/** How each request's error moves as each constant doubles. The estimate is close to linear in them. */
function slopesOf(samples: Sample[]) {
  const errors = errorsUnder(GUESS, samples);
  const doubled = NAMES.map((name) => errorsUnder({ ...GUESS, [name]: 2 * GUESS[name] }, samples));
  return samples.map(({ repository }, row) => ({
    repository,
    error: errors[row],
    slopes: doubled.map((moved) => moved[row] - errors[row]),
  }));
}

/** Minimises the sum of absolute errors, by reweighted least squares on one constant at a time. */
function fit(rows: ReturnType<typeof slopesOf>): Constants {
  const errors = rows.map(({ error }) => error);
  const moves = NAMES.map(() => 0);
  for (let round = 0; round < 400; round++) {
    NAMES.forEach((name, column) => {
      let [pull, weight] = [-2 * STIFFNESS * moves[column], 2 * STIFFNESS];
      rows.forEach(({ slopes }, row) => {
        const trust = slopes[column] / Math.max(Math.abs(errors[row]), 0.02);
        pull -= trust * errors[row];
        weight += trust * slopes[column];
      });
      const best = Math.max(0, GUESS[name] * (1 + moves[column] + pull / weight));
      const value = round >= 300 && WHOLE.has(name) ? Math.round(best) : best;
      const step = value / GUESS[name] - 1 - moves[column];
      moves[column] += step;
      for (const [row, { slopes }] of rows.entries()) errors[row] += step * slopes[column];
    });
  }
  const values = NAMES.map((name, column) => [name, Number((GUESS[name] * (1 + moves[column])).toFixed(2))]);
  return Object.fromEntries(values);
}

function share(name: string, value: number, limit?: number): Result {
  const percent = (part: number) => `${(100 * part).toFixed(1)}%`;
  const target = limit === undefined ? undefined : { text: `at most ${percent(limit)}`, met: value <= limit };
  return { name, value: percent(value), target };
}

function spread(name: string, errors: number[], limits: number[] = []): Result[] {
  const sizes = errors.map(Math.abs).sort((a, b) => a - b);
  return [
    share(`${name}, median of ${sizes.length}`, median(sizes), limits[0]),
    share(`${name}, 90th percentile`, sizes[Math.ceil(0.9 * sizes.length) - 1], limits[1]),
  ];
}

function cold(samples: Sample[]): Result[] {
  const whole = samples.filter(({ isWhole }) => isWhole);
  const rows = slopesOf(whole);
  const heldOut = [...new Set(whole.map(({ repository }) => repository))].map((name) => ({
    name,
    errors: errorsUnder(
      fit(rows.filter(({ repository }) => repository !== name)),
      whole.filter(({ repository }) => repository === name),
    ),
  }));
  const flagged = (isWhole: boolean) => {
    const some = samples.filter((sample) => sample.isWhole === isWhole);
    return `${some.filter(({ events }) => unseenInput(rowsOf(events).at(-1))).length} of ${some.length}`;
  };
  console.log(`Fitted to every repository: ${JSON.stringify(fit(rows))}\n`);
  return [
    ...spread(
      'Cold, own repository left out',
      heldOut.flatMap(({ errors }) => errors),
      [0.05, 0.2],
    ),
    ...heldOut.map(({ name, errors }) =>
      share(`${name}, median of ${errors.length}`, median(errors.map(Math.abs))),
    ),
    ...spread('Cold, shipped constants', errorsUnder(SHIPPED, whole)),
    { name: 'Requests with unseen input that are said to have it', value: flagged(false) },
    { name: 'Whole requests that are said to have it', value: flagged(true) },
  ];
}

/** Writes each recording of several whole requests as a log. A reply is what the next request echoes. */
async function writeRecordings(path: string, folder: string): Promise<string[]> {
  const rows = (await readRows(path)).filter(({ whole }) => whole);
  const paths: string[] = [];
  for (const source of new Set(rows.map((row) => row.source))) {
    const own = rows.filter((row) => row.source === source);
    if (own.length < 2) continue;
    const lines = own.map(({ request, usage }, index) => {
      const echo = own[index + 1]?.request.messages[request.messages.length]?.content ?? [];
      const content = typeof echo === 'string' ? [{ type: 'text', text: echo }] : echo;
      return JSON.stringify({ request, response: { content, stop_reason: null, usage } });
    });
    const file = join(folder, `${paths.length}.jsonl`);
    await writeFile(file, lines.join('\n'));
    paths.push(file);
  }
  return paths;
}

async function later(name: string, paths: string[], folder: string): Promise<Result[]> {
  const errors: number[] = [];
  for (const path of paths) {
    for (const events of await importSessions(path, folder)) {
      const reported = rowsOf(events).filter(({ turn }) => reportedInput(turn) > 0);
      errors.push(...reported.slice(1).map(({ turn, inputTokens }) => inputTokens / reportedInput(turn) - 1));
    }
  }
  return paths.length > 0 ? spread(name, errors, [0.012]) : [];
}

/** AFTERIMAGE_BENCH_LOGS may list more logs, separated as in PATH, whose later turns are measured too. */
export default async function tokens(): Promise<Result[]> {
  const { AFTERIMAGE_BENCH_USAGE: usage, AFTERIMAGE_BENCH_LOGS: logs } = process.env;
  if (!usage)
    throw new Skipped('AFTERIMAGE_BENCH_USAGE names no file of real requests. See docs/benchmarks.md.');
  const folder = await mkdtemp(join(tmpdir(), 'afterimage-tokens-'));
  try {
    return [
      ...cold(await readSamples(usage, folder)),
      ...(await later('Later turns of those recordings', await writeRecordings(usage, folder), folder)),
      ...(await later('Later turns of other logs', logs?.split(delimiter) ?? [], folder)),
    ];
  } finally {
    await rm(folder, { recursive: true });
  }
}
