import { existsSync } from 'node:fs';
import { expect, it, onTestFinished, vi } from 'vitest';
import { Keys } from '../../../electron/service/keys';
import { startSweep } from '../../../electron/service/sweeps/open';
import { findHome } from '../../../electron/store/home';
import { saveSettings } from '../../../electron/store/settings';
import { converseOn } from '../../support/clouds';
import { LOW_CREDIT, SPEND_LIMIT } from '../../support/fake-api';
import { useFakeApi } from '../../support/journal';
import { MemoryBackend } from '../../support/memory-backend';
import { createService } from '../../support/service';
import { tempFolder } from '../../support/temp';

it('names the Workspace ID when a key needs one, and then sends it', async () => {
  const { ask, home, api } = await converseOn('anthropic', { workspace: 'wrkspc_1' });
  await expect(ask()).rejects.toThrow('Enter the Workspace ID in Settings');
  await saveSettings(home, { workspaceId: 'wrkspc_1' });
  await ask();
  expect(api.received.map(({ status }) => status)).toEqual([400, 200]);
});

it.each([
  ['Add credit', { script: () => ({ error: LOW_CREDIT }) }],
  ['Raise the spend limit', { script: () => ({ error: SPEND_LIMIT }) }],
  ['Enter the Workspace ID', { workspace: 'wrkspc_1' }],
])('ends a sweep at its first request with "%s"', async (step, options) => {
  const api = await useFakeApi(options);
  const service = await createService(findHome(tempFolder()), new MemoryBackend());
  const tasks = [{ name: 'Look', instructions: 'Look' }];
  const plan = { file: 'a.yaml', tasks, keeps: [1, 3], repeat: 2, parallel: 1, settings: { network: false } };
  const { runs } = await (await startSweep(service, plan)).run();
  expect(runs).toMatchObject([{ result: 'error', reason: expect.stringContaining(step) }]);
  expect(api.received).toHaveLength(1);
});

function keyring() {
  for (const name of ['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN']) vi.stubEnv(name, undefined);
  onTestFinished(() => vi.unstubAllEnvs());
  const vault = {
    encrypt: vi.fn(async (key) => Buffer.from(key).reverse()),
    decrypt: vi.fn(async (sealed) => Buffer.from(sealed).reverse().toString()),
  };
  return { vault, home: findHome(tempFolder()) };
}

it('opens a saved key on first need, once, and sends it', async () => {
  const api = await useFakeApi({});
  const { vault, home } = keyring();
  const first = await Keys.load(home, vault);
  await expect(first.check({})).rejects.toThrow('There is no API key');
  await first.set(api.key);
  const keys = await Keys.load(home, vault);
  expect(await keys.readiness()).toMatchObject({ source: 'keyring' });
  expect(vault.decrypt).not.toHaveBeenCalled();

  await keys.check({});
  const body = { model: 'claude-opus-5-5', messages: [{ role: 'user', content: 'Hi' }] };
  expect(await keys.claude({}).countTokens({ body, betas: [] })).toBeGreaterThan(0);
  expect(vault.decrypt).toHaveBeenCalledOnce();
});

it('asks a locked keyring again the next time', async () => {
  const { vault, home } = keyring();
  await (await Keys.load(home, vault)).set('saved');
  const keys = await Keys.load(home, vault);
  vault.decrypt.mockRejectedValueOnce(new Error('Locked'));
  await expect(keys.check({})).rejects.toThrow('Unlock it, or enter the key again');
  await expect(keys.check({})).resolves.toBeUndefined();
});

it('holds a key in memory when it cannot be encrypted, and drops the one that it replaces', async () => {
  const { vault, home } = keyring();
  const keys = await Keys.load(home, vault);
  await keys.set('old');
  vault.encrypt.mockRejectedValue(new Error('There is no keyring.'));
  await keys.set('new');
  expect(keys.status).toMatchObject({ source: 'memory', canStore: false });
  expect(existsSync(home.key)).toBe(false);
});

it('says which variable wins over a key that was typed in, and leaves the keyring shut', async () => {
  const { vault, home } = keyring();
  await (await Keys.load(home, vault)).set('saved');
  vi.stubEnv('ANTHROPIC_AUTH_TOKEN', 'token');
  const keys = await Keys.load(home, vault);
  await keys.check({});
  expect(keys.status).toMatchObject({
    source: 'environment',
    variable: 'ANTHROPIC_AUTH_TOKEN',
    typed: 'keyring',
  });
  expect(vault.decrypt).not.toHaveBeenCalled();
});
