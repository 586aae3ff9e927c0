import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { KeyedQueue } from '../../../electron/service/keyed-queue';

const { signal } = new AbortController();

it('lets those who wait find what the first has made', async () => {
  const queue = new KeyedQueue();
  let builds = 0;
  let isBuilt = false;
  const prepare = async () => {
    if (isBuilt) return;
    builds++;
    isBuilt = await sleep(10, true);
  };
  await Promise.all([1, 2, 3].map(() => queue.run('image', prepare, signal)));
  expect(builds).toBe(1);
});

it('goes on after a failure, and lets one who waits be stopped', async () => {
  const queue = new KeyedQueue();
  const failing = queue.run('image', () => sleep(50).then(() => Promise.reject(new Error('No'))), signal);
  const patient = queue.run('image', async () => 'built', signal);
  await expect(queue.run('image', async () => {}, AbortSignal.timeout(1))).rejects.toThrow('aborted');
  await expect(failing).rejects.toThrow('No');
  expect(await patient).toBe('built');
});

it('never starts the work of one who has stopped waiting, and holds up no other key', async () => {
  const queue = new KeyedQueue();
  const done = [];
  const stopper = new AbortController();
  let finish: () => void;
  queue.run(
    'a',
    () =>
      new Promise<void>((resolve) => {
        finish = resolve;
      }),
  );
  const stopped = queue.run('a', async () => done.push('stopped'), stopper.signal);
  const last = queue.run('a', async () => done.push('last'));
  await queue.run('b', async () => done.push('other'));
  stopper.abort();
  await expect(stopped).rejects.toThrow('aborted');
  finish();
  await last;
  expect(done).toEqual(['other', 'last']);
});
