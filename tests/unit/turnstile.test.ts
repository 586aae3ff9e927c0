import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { Turnstile } from '../../electron/service/session/turnstile';

const { signal } = new AbortController();

it('lets those who wait find what the first has made', async () => {
  const turnstile = new Turnstile();
  let builds = 0;
  let isBuilt = false;
  const prepare = async () => {
    if (isBuilt) return;
    builds++;
    isBuilt = await sleep(10, true);
  };
  await Promise.all([1, 2, 3].map(() => turnstile.pass('image', signal, prepare)));
  expect(builds).toBe(1);
});

it('goes on after a failure, and lets one who waits be stopped', async () => {
  const turnstile = new Turnstile();
  const failing = turnstile.pass('image', signal, () =>
    sleep(50).then(() => Promise.reject(new Error('No'))),
  );
  const patient = turnstile.pass('image', signal, async () => 'built');
  await expect(turnstile.pass('image', AbortSignal.timeout(1), async () => {})).rejects.toThrow('aborted');
  await expect(failing).rejects.toThrow('No');
  expect(await patient).toBe('built');
});
