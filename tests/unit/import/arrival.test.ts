import { randomBytes } from 'node:crypto';
import { readdirSync, writeFileSync } from 'node:fs';
import { rename } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { SAMPLES } from '#shared/log/samples';
import { importLog } from '../../../electron/import/import';
import { Library } from '../../../electron/service/stored/library';
import { findHome } from '../../../electron/store/home';
import { LogReader } from '../../../electron/store/log-reader';
import { body, jsonLines } from '../../support/agents/other-logs';
import { saved, tempFolder } from '../../support/temp';

vi.mock('node:crypto', async (original) => {
  const real = await original();
  return { ...real, randomBytes: vi.fn(real.randomBytes) };
});
vi.mock('node:fs/promises', async (original) => {
  const real = await original();
  return { ...real, rename: vi.fn(real.rename) };
});

const tasksOf = (count) => Array.from({ length: count }, (_, index) => `Task ${index}`);
const logOf = (tasks) => saved(jsonLines(tasks.map((task) => body(1, { task }))));

/** Within one second, every id is drawn twice, and each import draws the same ones. */
function drawAlike() {
  let draws = 0;
  vi.useFakeTimers({ toFake: ['Date'], now: 1e12 });
  randomBytes.mockImplementation(() => Buffer.from((draws++ >> 1).toString(16).padStart(4, '0'), 'hex'));
}

async function headersOf(home, ids) {
  const headers = [];
  for (const id of ids) headers.push((await new LogReader(join(home.sessions, id)).read()).events[0]);
  return headers.map(({ id, task }) => ({ id, task }));
}

afterEach(() => {
  vi.useRealTimers();
  vi.resetAllMocks();
});

test('480 conversations all arrive, though their ids collide with each other and with stored ones', async () => {
  const home = findHome(tempFolder());
  const [few, many] = [['One', 'Two'], tasksOf(480)];
  drawAlike();
  const first = await importLog(logOf(few), { home });
  drawAlike();
  const second = await importLog(logOf(many), { home });

  const [ids, tasks] = [
    [...first.sessions, ...second.sessions],
    [...few, ...many],
  ];
  expect(second.sessions[0]).toMatch(`${first.sessions[0]}-`);
  expect(readdirSync(home.sessions)).toHaveLength(482);
  expect(await headersOf(home, ids)).toEqual(tasks.map((task, index) => ({ id: ids[index], task })));
}, 180_000);

test.each(['lock', 'events.jsonl'])('none arrives if the third cannot move its %s', async (name) => {
  const home = findHome(tempFolder());
  const real = await vi.importActual('node:fs/promises');
  let moves = 0;
  rename.mockImplementation((from, to) =>
    to.startsWith(home.sessions) && to.endsWith(name) && ++moves === 3
      ? Promise.reject(new Error('EIO'))
      : real.rename(from, to),
  );
  await expect(importLog(logOf(tasksOf(5)), { home })).rejects.toThrow('EIO');
  expect(readdirSync(home.sessions)).toEqual([]);
  expect((await new Library(home).list({})).sessions.map(({ id }) => id)).toEqual(SAMPLES);
});

test('a folder that stands for its one log names what else looks like one', async () => {
  const folder = dirname(saved(jsonLines([body(1)]), 'log.jsonl'));
  for (const name of ['broken.json', 'export.zip', 'notes.txt']) writeFileSync(join(folder, name), '{"');
  const { problems } = await importLog(folder, { home: findHome(tempFolder()) });
  expect(problems).toEqual([expect.stringContaining('no use of broken.json, export.zip.')]);
});
