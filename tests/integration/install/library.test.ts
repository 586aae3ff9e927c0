import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, it, onTestFinished } from 'vitest';
import { appPaths } from '../../../electron/paths';
import { startProxy } from '../../../electron/proxy/proxy';
import { findHome } from '../../../electron/store/home';
import { body, screenshot } from '../../support/agents/other-logs';
import { keepsLooking, runPlainAgent } from '../../support/agents/plain-agent';
import { run } from '../../support/checkout';
import { imagesIn, startFakeApi } from '../../support/fake-api';
import { tempFolder } from '../../support/temp';

const MODULE = join(appPaths.library, 'budget.mjs');

/** A project that has the package installed, and Anthropic's SDK. */
function project() {
  const folder = tempFolder();
  mkdirSync(join(folder, 'node_modules'));
  symlinkSync(appPaths.root, join(folder, 'node_modules/afterimage'));
  symlinkSync(join(appPaths.root, 'node_modules/@anthropic-ai'), join(folder, 'node_modules/@anthropic-ai'));
  return folder;
}

it('is under 20 kB, keeps its names, and imports nothing', () => {
  const code = readFileSync(MODULE, 'utf8');
  expect(Buffer.byteLength(code)).toBeLessThan(20_000);
  expect(code).toContain('function selectImages(');
  for (const text of [code, readFileSync(join(appPaths.library, 'budget.d.mts'), 'utf8')])
    expect(text).not.toMatch(/\b(import|require)\b|\bfrom ["']/);
});

it('works alone in an empty folder', async () => {
  const folder = tempFolder();
  cpSync(MODULE, join(folder, 'budget.mjs'));
  const program = `import { applyBudget } from './budget.mjs';
    console.log(JSON.stringify(applyBudget(${JSON.stringify(body(5, { keep: 9 }))}, { keep: 2, pins: 'first' })));`;
  const { stdout } = await run(folder, process.execPath, ['--input-type=module', '-e', program]);
  const applied = JSON.parse(stdout);
  expect(applied).toMatchObject({ sent: [1, 4], elided: [2, 3], betas: [] });
  expect(imagesIn(applied.body)).toHaveLength(2);
});

it('resolves by its name, as does all that resolved before the package had exports', async () => {
  const names = ['', '/package', '/package.json', '/out/main/cli', '/out/main/cli.js', '/docs/cli.md'];
  const program = `for (const name of ${JSON.stringify(names)}) require.resolve('afterimage' + name);
    import('afterimage/budget').then((library) => console.log(Object.keys(library).join()));`;
  expect((await run(project(), process.execPath, ['-e', program])).stdout).toBe('applyBudget,budgetFetch\n');
});

it("takes and gives the SDK's own types, installed or copied", async () => {
  const folder = project();
  cpSync(appPaths.library, folder, { recursive: true });
  const source = `import Anthropic from '@anthropic-ai/sdk';
    import { type Applied, applyBudget, type BudgetOptions } from 'afterimage/budget';
    import { budgetFetch } from './budget.mjs';
    declare const params: Anthropic.Beta.MessageCreateParamsNonStreaming;
    const options: BudgetOptions = { keep: 3, batch: 2, pins: 'first' };
    const { body, betas }: Applied<typeof params> = applyBudget(params, options);
    const client = new Anthropic({ fetch: budgetFetch(options, fetch) });
    export const reply: Anthropic.Beta.BetaMessage = await client.beta.messages.create({ ...body, betas });
    // @ts-expect-error
    applyBudget(params, { keep: 'some' });
    // @ts-expect-error
    applyBudget(params, options).body.nothing;`;
  writeFileSync(join(folder, 'agent.mts'), source);
  const flags = ['--noEmit', '--strict', '--skipLibCheck', '--module', 'nodenext', 'agent.mts'];
  const result = await run(folder, join(appPaths.root, 'node_modules/.bin/tsc'), flags).catch(
    (error) => error,
  );
  expect(result).toEqual({ stdout: '', stderr: '' });
});

it.each([{ keep: 2 }, { keep: 4, batch: 2, pins: [1] }, { keep: 0 }, { keep: 'all' }])(
  'sends the bytes and betas that the proxy sends, at %j',
  async (budget) => {
    const { budgetFetch } = await import(pathToFileURL(MODULE).href);
    const api = await startFakeApi({ script: keepsLooking });
    const proxy = await startProxy({ home: findHome(tempFolder()), upstream: api.url, budget });
    onTestFinished(() => proxy.close().then(api.close));
    const ours = [];
    const library = budgetFetch(budget, async (_, { body, headers }) => {
      ours.push([body, new Headers(headers).get('anthropic-beta')]);
      return new Response();
    });
    const both = (url, init) => library(url, init).then(() => fetch(url, init));
    await runPlainAgent({ turns: 8, baseURL: proxy.url, apiKey: api.key, picture: screenshot, fetch: both });
    expect(api.received.map(({ raw, headers }) => [raw, headers['anthropic-beta'] ?? null])).toEqual(ours);
    expect(ours.at(-1)[0]).toContain('cache_control');
  },
);
