import { readFileSync, rmSync } from 'node:fs';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { DEFAULT_RULES } from '#shared/log/rules';
import { Allowance } from '../../../electron/agent/allowance';
import { seeThrough } from '../../../electron/cli/follow';
import { SandboxError } from '../../../electron/sandbox/errors';
import { logPath } from '../../../electron/store/log-reader';
import { saveSettings } from '../../../electron/store/settings';
import { bash } from '../../support/fake-api';
import { MemoryBackend } from '../../support/memory-backend';
import { startInMemory, startSession, until } from '../../support/service';
import { cast, heldReply, requestsOf, spawn } from './cast';

const pass = { text: JSON.stringify({ verdict: 'pass', reason: 'I saw it.' }) };
const busyApi = {
  error: { status: 529, type: 'overloaded_error', message: 'Later', headers: { 'retry-after': '50' } },
};
const runOut = { type: 'rules', rules: { maxMinutes: 1e-6 } };

describe('the time limit', () => {
  it.each([
    ['a reply', [{ hang: true }], ({ api }) => api.received.length === 1],
    ['the wait for a retry', [busyApi], ({ session }) => session.activity?.kind === 'retrying'],
    ['an action', [{ calls: [bash('sleep 600')] }], ({ conversation }) => conversation.openSteps[0]?.started],
    [
      'the wait for a child',
      cast({ 'Do it': [{ calls: [spawn('child')] }], child: { hang: true } }),
      ({ api, conversation }) => requestsOf(api, 'child').length === 1 && conversation.turns[1]?.reply,
    ],
  ])('interrupts %s', async (_, script, isStuck) => {
    const started = await startInMemory(script, { agents: true });
    await until(() => isStuck(started));
    const requests = started.api.received.length;
    expect(await started.run(runOut)).toEqual({
      outcome: 'limit',
      reason: expect.stringContaining('minutes'),
    });
    expect(started.api.received).toHaveLength(requests);
  });

  it('still lets the judge speak', async () => {
    const { api, run } = await startInMemory([{ hang: true }, pass], { judge: 'It is done' });
    await until(() => api.received.length === 1);
    expect(await run(runOut)).toMatchObject({ outcome: 'limit', verdict: { result: 'pass' } });
  });

  it.each([
    ['works on', false, true],
    ['only waits for it', true, false],
  ])('with one agent held by a person, and another that %s', (_, isIdle, runsOut) => {
    vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval', 'performance'] });
    onTestFinished(() => vi.useRealTimers());
    const allowance = new Allowance(() => ({ ...DEFAULT_RULES, maxMinutes: 1 }));
    const forever = new Promise(() => {});
    void allowance.timing(forever);
    void allowance.timing(forever);
    void allowance.excusing(forever);
    if (isIdle) void allowance.idling(forever);
    vi.advanceTimersByTime(61_000);
    expect(allowance.timeUp.aborted).toBe(runsOut);
  });

  it('does not count the time that the machine sleeps', () => {
    vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
    let now = 0;
    const clock = vi.spyOn(performance, 'now').mockImplementation(() => now);
    onTestFinished(() => {
      clock.mockRestore();
      vi.useRealTimers();
    });
    const allowance = new Allowance(() => ({ ...DEFAULT_RULES, maxMinutes: 1 }));
    void allowance.timing(new Promise(() => {}));
    const tickAfter = (seconds) => {
      now += seconds * 1000;
      vi.advanceTimersToNextTimer();
    };
    tickAfter(7200);
    for (let second = 0; second < 50; second++) tickAfter(1);
    expect(allowance.timeUp.aborted).toBe(false);
    for (let second = 0; second < 10; second++) tickAfter(1);
    expect(allowance.timeUp.aborted).toBe(true);
  });
});

it.each([[{ calls: [bash('true')] }], [{ hang: true }]])(
  'stops, says so and removes the desktop when its folder is deleted during %j',
  async (step) => {
    const remove = () => {
      rmSync(started.session.journal.folder, { recursive: true });
      return step;
    };
    const started = await startInMemory([remove, { hang: true }]);
    const { api, backend, session, id } = started;
    expect(await session.ending).toEqual({
      outcome: 'failed',
      reason: expect.stringContaining('was deleted'),
    });
    await until(() => session.closing !== undefined);
    await session.closing;
    expect(await backend.list(id)).toEqual([]);
    expect(api.received).toHaveLength(1);
  },
);

it('keeps the desktop of a deleted session for a command that asks to', async () => {
  const { backend, id, service, session, api } = await startInMemory([{ hang: true }]);
  const result = seeThrough(service.sessions, session, new Promise(() => {}), { keepSandbox: true });
  await until(() => api.received.length === 1);
  rmSync(session.journal.folder, { recursive: true });
  expect(await result).toMatchObject({ outcome: 'failed', container: expect.any(String) });
  expect(await backend.list(id)).toMatchObject([{ kept: true }]);
});

it('leaves the files of a desktop that was taken up again, when that run fails too', async () => {
  const refusal = { error: { status: 400, type: 'invalid_request_error', message: 'No' } };
  const { backend, id, service, session } = await startInMemory([{ text: 'Done' }, refusal]);
  await session.ending;
  const container = session.sandbox.id;
  await session.sandbox.stop();
  await until(() => session.closing !== undefined);
  await session.closing;
  const resumed = await service.sessions.claim(id);
  resumed.handle({ type: 'send', text: 'Go on' });
  expect(await seeThrough(service.sessions, resumed, new Promise(() => {}), {})).toMatchObject({
    outcome: 'failed',
  });
  expect(await backend.list(id)).toMatchObject([{ id: container }]);
});

it.each([
  ['Stop', { type: 'stop' }, 'stopped'],
  ['the time limit', runOut, 'time limit'],
])('keeps the outcome when judging again ends by %s', async (_, command, reason) => {
  const { api, session } = await startInMemory([{ text: 'Done' }, { text: 'Hm' }, { hang: true }], {
    judge: 'It is done',
  });
  await session.ending;
  session.handle({ type: 'judge' });
  await until(() => api.received.length === 3);
  session.handle(command);
  expect(await session.ending).toMatchObject({
    outcome: 'finished',
    verdict: { result: 'error', reason: expect.stringContaining(reason) },
  });
});

it('ends a command whose desktop will not close', async () => {
  const { backend, service, session } = await startInMemory([]);
  await session.ending;
  const engine = heldReply();
  vi.spyOn(backend, 'remove').mockImplementation(engine.reply);
  const exit = vi.spyOn(process, 'exit').mockImplementation(() => {});
  const stderr = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => {
    vi.useRealTimers();
    vi.restoreAllMocks();
    engine.give();
  });
  const result = seeThrough(service.sessions, session, new Promise(() => {}), {});
  await vi.advanceTimersByTimeAsync(20_000);
  expect(await result).toMatchObject({ outcome: 'finished', closed: false });
  expect(stderr.mock.calls.join()).toMatch(/Waiting for the desktop to close.*error: /s);
  await vi.advanceTimersByTimeAsync(30_000);
  expect(exit).toHaveBeenCalledWith(1);
  await expect(session.closing).rejects.toThrow(/could not remove/);
});

it('logs and bills a summary that failed', async () => {
  const { service, session, run } = await startInMemory([
    { text: 'Done' },
    { text: 'Half', stop: 'max_tokens' },
  ]);
  await session.ending;
  const cost = async () => (await service.listSessions())[0].cost;
  const before = await cost();
  expect(await run({ type: 'summarise' })).toMatchObject({ outcome: 'context_full' });
  expect(await cost()).toBeGreaterThan(before);
});

it('asks the judge again after an error, with no turn and no desktop', async () => {
  const { api, backend, service, session, run } = await startInMemory(
    [{ text: 'Done' }, { text: 'Hm' }, pass],
    {
      judge: 'It is done',
    },
  );
  expect(await session.ending).toMatchObject({ verdict: { result: 'error' } });
  await session.close();
  const create = vi.spyOn(backend, 'create');
  await run({ type: 'judge' });
  expect((await service.listSessions())[0]).toMatchObject({
    outcome: 'finished',
    turns: 1,
    verdict: { result: 'pass' },
  });
  expect(api.received).toHaveLength(3);
  expect(create).not.toHaveBeenCalled();
});

describe('a session that could not start', () => {
  class NoBridge extends MemoryBackend {
    async create(options) {
      if (options.network) throw new SandboxError('There is no bridge.');
      return super.create(options);
    }
  }

  async function failToStart(settings = {}) {
    const started = await startSession([], { network: true, ...settings }, new NoBridge());
    expect(await started.session.ending).toMatchObject({ outcome: 'failed' });
    await started.session.close();
    return started;
  }

  it('goes on with the corrected settings, tells the model the truth, and keeps its header', async () => {
    const { api, home, service, session, run } = await failToStart();
    const log = () => readFileSync(logPath(session.journal.folder), 'utf8');
    const before = log();
    await saveSettings(home, { network: false });
    expect(await run({ type: 'resume' })).toEqual({ outcome: 'finished' });
    expect(JSON.stringify(api.received[0].body.system)).toContain('has no network');
    expect((await service.listSessions())[0].sandbox.network).toBe(false);
    expect(log().startsWith(before)).toBe(true);
  });

  it('takes a flag, until it has had a desktop', async () => {
    const { service, id } = await failToStart();
    const session = await service.sessions.claim(id, { network: false });
    session.handle({ type: 'resume' });
    expect(await session.ending).toEqual({ outcome: 'finished' });
    await expect(service.sessions.claim(id, { network: true })).rejects.toThrow(/has had a desktop/);
  });

  it('takes the network off from the window', async () => {
    const { service, id } = await failToStart();
    await service.sessions.command(id, { type: 'resume' }, { network: false });
    expect(await service.sessions.find(id).ending).toEqual({ outcome: 'finished' });
  });

  it('holds another image to the same requirements', async () => {
    const requires = { programs: ['missing'], modules: [], files: [] };
    const { service, id } = await failToStart({ image: 'mine', network: false, requires });
    const { journal } = await service.sessions.claim(id, { image: 'other' });
    expect(journal.conversation.run.sandbox).toMatchObject({ image: 'other', requires });
  });

  it('drops a requirement, but keeps an image of its own and a network that is off', async () => {
    const requires = { programs: ['missing'], modules: [], files: [] };
    const { service, id } = await failToStart({ image: 'mine', network: false, requires });
    const { journal } = await service.sessions.claim(id);
    expect(journal.conversation.run.sandbox).toMatchObject({
      image: 'mine',
      network: false,
      requires: { programs: [] },
    });
  });
});
