import { readdirSync, readFileSync } from 'node:fs';
import { rename } from 'node:fs/promises';
import { join } from 'node:path';
import { afterEach, expect, it, vi } from 'vitest';
import { writeAtomically } from '../../../electron/store/files';
import { isAlive } from '../../../electron/store/lock';
import { tempFolder } from '../../support/temp';

vi.mock('node:fs/promises', async (original) => {
  const real = await original();
  return { ...real, rename: vi.fn(real.rename) };
});

const refusal = (code) => Object.assign(new Error(code), { code });
const pretend = (platform) => vi.spyOn(process, 'platform', 'get').mockReturnValue(platform);

afterEach(() => vi.restoreAllMocks());

it('outwaits a file that is in use on Windows', async () => {
  pretend('win32');
  const path = join(tempFolder(), 'file');
  rename.mockRejectedValueOnce(refusal('EPERM')).mockRejectedValueOnce(refusal('EBUSY'));
  await writeAtomically(path, 'new');
  expect(readFileSync(path, 'utf8')).toBe('new');
});

it.each([
  ['linux', 'EPERM'],
  ['win32', 'EIO'],
])('gives up at once on %s after %s, and leaves no draft', async (platform, code) => {
  pretend(platform);
  const folder = tempFolder();
  rename.mockRejectedValueOnce(refusal(code));
  await expect(writeAtomically(join(folder, 'file'), 'new')).rejects.toThrow(code);
  expect(readdirSync(folder)).toEqual([]);
});

it.each([
  ['win32', 'EPERM', true],
  ['win32', 'ESRCH', false],
  ['linux', 'EPERM', false],
])('on %s, takes %s to mean that a holder lives: %s', (platform, code, alive) => {
  pretend(platform);
  vi.spyOn(process, 'kill').mockImplementation(() => {
    throw refusal(code);
  });
  expect(isAlive(process.pid)).toBe(alive);
});
