import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { SessionEvent } from '#shared/log/events';
import { departs } from '#shared/replay/rebuild';
import { Service } from '../../electron/service/service';
import { findHome } from '../../electron/store/home';
import { ensureImage } from '../support/docker';
import { bash, computer, type Step, startFakeApi } from '../support/fake-api';
import { needDocker } from './needs';
import { duration, type Result } from './report';

const TURNS = 50;
const LIMIT = 1.5;

/** Every turn changes the desktop, so the fork has no wait or look to gain time by. */
function turn(index: number): Step {
  if (index === 0) return { calls: [computer('left_click', { coordinate: [74, 776] })] };
  if (index % 5 === 0) return { calls: [bash(`echo ${index} >> ~/notes.txt`)] };
  return { calls: [computer('type', { text: `echo This is turn ${index + 1}\n` })] };
}

/** From each call's start to its result. */
function timeInActions(events: SessionEvent[]): number {
  return events.reduce((ms, { type, at }) => ms + (type === 'result' ? at : type === 'action' ? -at : 0), 0);
}

async function measure({ sessions }: Service): Promise<Result[]> {
  const original = await sessions.start({ task: 'Count', settings: { network: false } });
  await original.ending;
  await original.close();
  const recordedMs = timeInActions(original.journal.conversation.events);

  const startedAt = Date.now();
  const fork = await sessions.fork(original.journal.header.id, { turn: TURNS + 1 });
  fork.journal.onEvent(
    (event) => event.type === 'rebuilt' && departs(event) && fork.handle({ type: 'stop' }),
  );
  const { outcome } = await fork.ending;
  if (outcome !== 'finished') throw new Error(`The fork departed or failed, and ended as ${outcome}.`);
  const timeOf = (wanted: string): number =>
    fork.journal.conversation.events.findLast(({ type }) => type === wanted).at - startedAt;
  return [
    duration(`The actions of ${TURNS} turns, as recorded`, recordedMs),
    duration('From the order to fork until its desktop has started', timeOf('desktop_opened')),
    duration('From the order to fork until its first request', timeOf('request'), LIMIT * recordedMs),
  ];
}

/**
 * The fork is timed from the order until its first request is logged, which includes copying the log and pictures,
 * starting a desktop and comparing the screen. The original's time leaves out the model and the desktop's start.
 */
export default async function benchFork(): Promise<Result[]> {
  await needDocker();
  await ensureImage();
  const api = await startFakeApi({ script: Array.from({ length: TURNS }, (_, index) => turn(index)) });
  const root = await mkdtemp(join(tmpdir(), 'afterimage-bench-'));
  const { env } = process;
  process.env = { ...env, ANTHROPIC_BASE_URL: api.url, ANTHROPIC_API_KEY: api.key };
  const service = await Service.create({ home: findHome(root) });
  try {
    return await measure(service);
  } finally {
    process.env = env;
    await service.dispose();
    await api.close();
    await rm(root, { recursive: true });
  }
}
