import { describe, expect, it, vi } from 'vitest';
import { isSample, SAMPLES } from '#shared/log/samples';
import { scoresOf } from '#shared/sweeps/scores';
import { describeSpent, isComplete, runsLeft, spentBy } from '#shared/sweeps/sweep';
import { EngineTrouble } from '../../../electron/sandbox/errors';
import { estimateSweep } from '../../../electron/service/sweeps/estimate';
import { resumeSweep, startSweep } from '../../../electron/service/sweeps/open';
import { PERSISTENCE } from '../../../electron/service/sweeps/trouble';
import { findHome } from '../../../electron/store/home';
import { saveSettings } from '../../../electron/store/settings';
import { askToStop, saveSweep } from '../../../electron/store/sweeps';
import { bash, call, computer } from '../../support/fake-api';
import { useFakeApi } from '../../support/journal';
import { MemoryBackend } from '../../support/memory-backend';
import { createService, until } from '../../support/service';
import { GIF } from '../../support/sessions/image-files';
import { saved, tempFolder } from '../../support/temp';

Object.assign(PERSISTENCE, { retryDelaysMs: [1, 1], roomEveryMs: 50 });

const turnOf = (body) => body.messages.filter(({ role }) => role === 'assistant').length + 1;
const resultsOf = ({ runs }) => runs.map(({ result }) => result);

async function rig(script = []) {
  const api = await useFakeApi({ script });
  const backend = new MemoryBackend();
  const home = findHome(tempFolder());
  const service = await createService(home, backend);
  const tasks = [{ name: 'Look', instructions: 'Look' }];
  const plan = (changes = {}) => ({
    file: 'a.yaml',
    tasks,
    keeps: [3],
    repeat: 1,
    parallel: 1,
    settings: {},
    ...changes,
  });
  const start = (changes?) => startSweep(service, plan(changes));
  const sweep = async (changes?) => (await start(changes)).run();
  const resume = async (id, changes?) => (await resumeSweep(service, id, changes)).run();
  const billed = async () =>
    (await service.listSessions()).reduce((sum, { id, cost }) => sum + (isSample(id) ? 0 : cost), 0);
  return { api, backend, home, service, plan, start, sweep, resume, billed };
}

it('runs each variant with its own budget and tools', async () => {
  const { api, service, sweep } = await rig();
  const done = await sweep({ keeps: [5], leasts: [3], pinSets: [[1]], variesRecall: true });
  expect(scoresOf(done)).toMatchObject([
    { keep: 5, least: 3, pins: [1], recall: false, successes: 1 },
    { keep: 5, least: 3, pins: [1], recall: true, successes: 1 },
  ]);
  expect(api.received.map(({ raw }) => raw.includes('"name":"recall_image"'))).toEqual([false, true]);
  const { conversation } = (await service.sessions.claim(done.runs[0].session)).journal;
  expect(conversation.budget).toMatchObject({ keep: 5, batch: 3, pins: [1] });
});

it("pins a task's attachment, unless the variant says that nothing is pinned", async () => {
  const { service, sweep } = await rig();
  const tasks = [{ name: 'Look', instructions: 'Look', attach: [saved(GIF)] }];
  const pinsIn = async ({ session }) =>
    (await service.sessions.claim(session)).journal.conversation.budget.pins ?? [];
  const { runs } = await sweep({ tasks, pinSets: [[], [1]] });
  const [usual] = (await sweep({ tasks })).runs;
  expect(await Promise.all([...runs, usual].map(pinsIn))).toEqual([[], [1], [1]]);
});

describe('the cap', () => {
  it("counts children's replies as they come, fails no run, and holds across sittings", async () => {
    let isEndless = true;
    const { api, sweep, resume, billed } = await rig(({ body }) => {
      if (!isEndless) return undefined;
      const isChild = JSON.stringify(body.messages[0]).includes('Help');
      return { calls: [isChild ? bash('true') : call('spawn_agent', { task: 'Help', desktop: 'borrow' })] };
    });
    const capped = await sweep({ repeat: 3, parallel: 2, cap: 0.05, settings: { agents: true } });
    expect(capped.halted).toBe('The sweep reached its cap of $0.0500.');
    expect(resultsOf(capped)).toEqual(['stopped', 'stopped']);
    expect(spentBy(capped)).toBeGreaterThanOrEqual(0.05);
    expect(spentBy(capped)).toBeLessThan(0.08);
    expect(describeSpent(capped)).toMatch(/^at least \$/);

    const requests = api.received.length;
    await expect(resume(capped.id)).rejects.toThrow('Give it a higher cap');
    expect(api.received).toHaveLength(requests);
    isEndless = false;
    const done = await resume(capped.id, { cap: 5 });
    expect(resultsOf(done)).toEqual(['success', 'success', 'success']);
    expect(spentBy(done)).toBeCloseTo(await billed(), 8);
  });

  it('keeps the result of a run whose last reply reaches it', async () => {
    const { sweep } = await rig();
    expect(resultsOf(await sweep({ repeat: 2, cap: 0.0001 }))).toEqual(['success']);
  });

  it('is refused for a model with no price, whose estimate is unknown', async () => {
    const { home, plan, start } = await rig();
    const changes = { cap: 1, settings: { model: 'claude-unheard-of' } };
    await expect(start(changes)).rejects.toThrow('no known price');
    expect(await estimateSweep(home, plan(changes))).toMatchObject({ runs: 1, cost: null });
  });
});

describe('resuming', () => {
  it('does only what is left, with the settings that it had, and in one place at a time', async () => {
    const { api, home, start, resume } = await rig([{ text: 'Done.' }, { hang: true }]);
    const sitting = await start({ repeat: 3 });
    const running = sitting.run();
    await until(() => api.received.length === 2);
    await expect(resume(sitting.sweep.id)).rejects.toThrow('is running this sweep');
    await askToStop(home, sitting.sweep.id);
    expect(resultsOf(await running)).toEqual(['success', 'stopped']);

    await saveSettings(home, { model: 'claude-haiku-4-5', systemPrompt: 'New words.' });
    const done = await resume(sitting.sweep.id);
    expect(done.runs).toMatchObject([1, 2, 3].map((repeat) => ({ repeat, result: 'success' })));
    expect(api.received).toHaveLength(4);
    expect(api.received[3].raw).toBe(api.received[0].raw);
  });

  it('finds the runs that ended after the last save', async () => {
    const verdict = { text: '{"verdict": "fail", "reason": "No."}' };
    const { api, home, sweep, resume } = await rig(({ body }) => (body.tools ? undefined : verdict));
    const tasks = [
      { name: 'Plain', instructions: 'Go' },
      { name: 'Judged', instructions: 'Go', judge: 'It went.' },
    ];
    const done = await sweep({ tasks });
    await saveSweep(home, { ...done, runs: [] });
    expect((await resume(done.id)).runs).toEqual(done.runs);
    expect(resultsOf(done)).toEqual(['success', 'failure']);
    expect(api.received).toHaveLength(3);
  });

  it.each(['../sessions', 'nothing'])('refuses %s as an id', async (id) => {
    await expect((await rig()).resume(id)).rejects.toThrow('There is no sweep named');
  });
});

describe("what is not the task's fault", () => {
  it('retries a lost desktop twice, counts what that spent, and leaves the run to a resume', async () => {
    let isFlaky = true;
    const { backend, sweep, resume, billed } = await rig(async ({ body }) => {
      if (turnOf(body) === 1) return { calls: [bash('true')] };
      if (!isFlaky) return undefined;
      for (const { id } of await backend.list()) await backend.stop(id);
      return { hang: true };
    });
    const failed = await sweep();
    expect(failed).toMatchObject({ runs: [{ result: 'error', retriable: true }], retried: [{}, {}] });
    expect(await backend.list()).toEqual([]);
    isFlaky = false;
    const done = await resume(failed.id);
    expect(resultsOf(done)).toEqual(['success']);
    expect(spentBy(done)).toBeCloseTo(await billed(), 8);
  });

  it('waits for room, and leaves no session for a try that got none', async () => {
    const { backend, service, sweep } = await rig();
    const create = backend.create.bind(backend);
    let refusals = 0;
    vi.spyOn(backend, 'create').mockImplementation(async (options) => {
      if (refusals >= 8 && (await backend.list()).length < 2) return create(options);
      refusals++;
      throw new EngineTrouble('wait', 'Over quota.');
    });
    const done = await sweep({ repeat: 6, parallel: 6 });
    expect([resultsOf(done), done.retried]).toEqual([Array(6).fill('success'), undefined]);
    await until(async () => (await service.listSessions()).length === 6 + SAMPLES.length);
  });

  it('stops at once on what is hopeless', async () => {
    const { backend, sweep } = await rig();
    const create = vi.spyOn(backend, 'create').mockRejectedValue(new EngineTrouble('give_up', 'No rights.'));
    const halted = await sweep({ repeat: 5 });
    expect([halted.halted, runsLeft(halted)]).toEqual([expect.stringContaining('No rights.'), 5]);
    expect(create).toHaveBeenCalledOnce();
  });
});

describe('a rate limit', () => {
  const limited = (ms) => ({
    error: {
      status: 429,
      type: 'rate_limit_error',
      message: 'Slow',
      headers: { 'retry-after-ms': String(ms) },
    },
  });

  it('holds back runs that it never refused, and lets them back one by one', async () => {
    const seconds = [];
    let answerFirsts: () => void;
    const held = new Promise<void>((resolve) => {
      answerFirsts = resolve;
    });
    let refusedAt: number;
    const { api, service, sweep } = await rig(async ({ index }) => {
      if (index >= 4) return void seconds.push(Date.now());
      if (index < 3) return held.then(() => ({ calls: [bash('true')] }));
      refusedAt = Date.now();
      service.sessions.on(
        'activity',
        (id) => service.sessions.find(id)?.activity?.kind === 'retrying' && answerFirsts(),
      );
      return limited(1500);
    });
    expect(resultsOf(await sweep({ repeat: 4, parallel: 4 }))).toEqual(Array(4).fill('success'));
    expect(api.received.filter(({ status }) => status === 429)).toHaveLength(1);
    for (const [place, at] of seconds.entries()) expect(at - refusedAt).toBeGreaterThan(1490 + 100 * place);
  });

  it("uses up neither a run's tries nor its minutes", async () => {
    const { sweep } = await rig([limited(6500), ...Array(10).fill(limited(1))]);
    expect(resultsOf(await sweep({ settings: { maxMinutes: 0.1 } }))).toEqual(['success']);
  });

  it('is ended by Stop, and does not hold back the resume', async () => {
    let isLimited = true;
    const { service, start, resume } = await rig(() => (isLimited ? limited(50_000) : undefined));
    const sitting = await start({ repeat: 3, parallel: 2 });
    const waiting = new Set();
    service.sessions.on(
      'activity',
      (id) => service.sessions.find(id)?.activity?.kind === 'retrying' && waiting.add(id),
    );
    const running = sitting.run();
    await until(() => waiting.size === 2);
    sitting.stop();
    expect(resultsOf(await running)).toEqual(['stopped', 'stopped']);
    isLimited = false;
    expect(resultsOf(await resume(sitting.sweep.id))).toEqual(Array(3).fill('success'));
  });

  it('ends the sweep when it never lifts', async () => {
    const { api, sweep } = await rig(() => limited(1));
    expect((await sweep({ repeat: 3 })).halted).toContain('429');
    expect(api.received).toHaveLength(31);
    expect(isComplete(await sweep())).toBe(false);
  });
});

it('forecasts near what the runs then cost, and goes by them afterwards', async () => {
  const { home, plan, sweep } = await rig(({ body }) => ({
    text: 'word '.repeat(130),
    calls: [computer('left_click', { coordinate: [turnOf(body), 5] })],
  }));
  const changes = { keeps: [1], settings: { maxTurns: 6 } };
  const before = await estimateSweep(home, plan(changes));
  expect(before.assumptions[0]).toContain('an assumed 20 turns');
  const spent = spentBy(await sweep(changes));
  expect(before.cost / spent).toBeCloseTo(1, 0);
  const after = await estimateSweep(home, plan({ ...changes, repeat: 10 }));
  expect(after).toMatchObject({
    cost: 10 * spent,
    assumptions: [
      expect.stringContaining('10 runs: what earlier runs'),
      expect.stringContaining('With no cap'),
    ],
  });
  const basisOf = async (other) => (await estimateSweep(home, plan({ ...changes, ...other }))).assumptions[0];
  // The trial was cut off at 6 turns, so it says nothing of a longer run.
  expect(await basisOf({ settings: {} })).toContain('an assumed 20 turns');
  expect(await basisOf({ settings: { maxTurns: 6, size: { width: 1920, height: 1080 } } })).toContain(
    'a forecast',
  );
  const tasks = [{ name: 'Look', instructions: 'Look', attach: [saved(GIF)] }];
  expect(await basisOf({ tasks })).toContain('a forecast');
  expect(await basisOf({ keeps: [2] })).toContain('as many turns as earlier runs');
});
