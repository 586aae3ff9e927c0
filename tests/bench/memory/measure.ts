import { fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { build } from 'vite';
import { appPaths } from '../../../electron/paths';
import { call, computer, startFakeApi } from '../../support/fake-api';
import type { Body, Step } from '../../support/fake-api/script';
import { START_NOISE } from './noise';
import type { Reading } from './subject';

export interface Scenario {
  /** The two steps at which memory is read. Each agent that clicks takes that many. */
  steps: [first: number, last: number];
  /** With any, the children click and their parent waits. */
  children?: number;
  eager?: boolean;
}

const CHILD_TASK = 'Click for your parent';
const BUNDLE_FOLDER = join(appPaths.root, 'out', 'bench');

/** The subject is bundled as the app is, since a TypeScript loader would add its own memory. */
export async function bundleSubject(): Promise<void> {
  await build({
    root: appPaths.root,
    configFile: false,
    logLevel: 'warn',
    build: { ssr: 'tests/bench/memory/subject.ts', outDir: BUNDLE_FOLDER, target: 'node20.19' },
  });
}

/** Holds its callers until all have come and `work` is done. */
function meeting(expected: number, work: () => Promise<unknown>): () => Promise<unknown> {
  let open: () => void;
  const done = new Promise<void>((resolve) => {
    open = resolve;
  }).then(work);
  let arrived = 0;
  return () => {
    if (++arrived === expected) open();
    return done;
  };
}

/** Both readings are taken while every agent waits for a reply, so that the same things are in flight. */
export async function measure({ steps, children = 0, eager }: Scenario): Promise<Reading[]> {
  const readings: Reading[] = [];
  const read = async (): Promise<void> => {
    subject.send('read');
    readings.push((await once(subject, 'message'))[0]);
  };
  const meetings = new Map(steps.map((step) => [step, meeting(children || 1, read)]));

  async function script({ body: { messages } }: { body: Body }): Promise<Step> {
    const replies = messages.filter(({ role }) => role === 'assistant').length;
    if (children > 0 && !JSON.stringify(messages[0]).includes(CHILD_TASK)) {
      const spawns = Array.from({ length: children }, () => call('spawn_agent', { task: CHILD_TASK }));
      return replies === 0 ? { calls: spawns } : { text: 'Waiting.' };
    }
    if (replies === 0) return { calls: [START_NOISE] };
    const step = replies - 1;
    await meetings.get(step)?.();
    if (step === steps[1]) return { text: 'Done.' };
    return {
      thinking: `The picture has changed again, and this is step ${step}. Another click should change it once more.`,
      text: 'Clicking again.',
      calls: [computer('left_click', { coordinate: [900, 600] })],
    };
  }

  const api = await startFakeApi({ script, keepBodies: false });
  const home = await mkdtemp(join(tmpdir(), 'afterimage-bench-'));
  const subject = fork(join(BUNDLE_FOLDER, 'subject.js'), eager ? ['--eager'] : [], {
    execArgv: ['--expose-gc'],
    env: { ...process.env, AFTERIMAGE_HOME: home, ANTHROPIC_BASE_URL: api.url, ANTHROPIC_API_KEY: api.key },
  });
  const [code] = await once(subject, 'exit');
  await api.close();
  await rm(home, { recursive: true });
  if (code !== 0 || readings.length < steps.length)
    throw new Error('The session did not take all its steps.');
  return readings;
}
