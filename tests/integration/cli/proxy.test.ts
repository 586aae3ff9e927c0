import { once } from 'node:events';
import { createAnthropic } from '@ai-sdk/anthropic';
import Anthropic from '@anthropic-ai/sdk';
import { expect, test } from 'vitest';
import { runVercelAgent, takesScreenshots } from '../../support/agents/vercel-agent';
import { cli, startCli } from '../../support/cli';
import { useFakeApi } from '../../support/journal';
import { tempFolder } from '../../support/temp';

test.each(['SIGINT', 'SIGTERM'])('proxy records a run, and has written it all after %s', async (signal) => {
  const home = tempFolder();
  const api = await useFakeApi();
  const { child, done } = startCli(home, ['proxy', '--json'], { ANTHROPIC_BASE_URL: api.url });
  const { url, upstream } = JSON.parse(await once(child.stdout, 'data'));
  expect(upstream).toBe(api.url);

  await new Anthropic({ baseURL: url, apiKey: api.key }).messages.create({
    model: 'claude-haiku-4-5',
    max_tokens: 100,
    messages: [{ role: 'user', content: 'Hello' }],
  });
  child.kill(signal);

  const { code, stderr } = await done;
  expect(code).toBe(0);
  expect(stderr).toContain(`export ANTHROPIC_BASE_URL=${url}\n`);
  expect(stderr).not.toContain(api.key);
  const [, session] = /Recording session (\S+)/.exec(stderr);
  expect((await cli(home, ['plan', session, '--json'])).json.turns).toHaveLength(1);
});

test('proxy takes a bad upstream for wrong usage', async () => {
  expect(await cli(tempFolder(), ['proxy', '--upstream', 'nowhere'])).toMatchObject({
    code: 2,
    stdout: '',
    stderr: expect.stringContaining('not an http or https address'),
  });
});

test.each([
  ['--batch', '2'],
  ['--pin', 'first'],
])('proxy takes %s without --keep for wrong usage', async (...flags) => {
  expect(await cli(tempFolder(), ['proxy', ...flags])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('Give --keep'),
  });
});

test("proxy --keep holds Vercel's client to N, and says what that saved", async () => {
  const home = tempFolder();
  const api = await useFakeApi({ script: takesScreenshots });
  const { child, done } = startCli(home, ['proxy', '--keep', '2', '--pin', 'first', '--upstream', api.url]);
  const baseURL = String(await once(child.stdout, 'data')).trim();
  await runVercelAgent({ turns: 6, anthropic: createAnthropic({ baseURL, apiKey: api.key }) });
  child.kill('SIGTERM');
  const { stderr } = await done;
  expect(stderr).toContain('The proxy sent 9 of the 15 images');
  expect(stderr).not.toContain('warning');

  const [, session] = /Recording session (\S+)/.exec(stderr);
  const { turns, savings } = (await cli(home, ['plan', session, '--json'])).json;
  expect(turns.at(-1).sent).toEqual([1, 5]);
  expect(savings.turns.at(-1)).toMatchObject({ asked: { images: 5 }, sent: { images: 2 } });
  expect((await cli(home, ['plan', session])).stdout).toMatch(/Saved so far.*5 images/s);
  expect(
    (await cli(home, ['plan', session, '--keep', '3', '--pin', '2', '--json'])).json.turns.at(-1).sent,
  ).toEqual([2, 4, 5]);
  expect((await cli(home, ['request', session])).stdout).toBe(api.received.at(-1).raw);
  expect((await cli(home, ['request', session, '--asked'])).stdout.match(/"type":"image"/g)).toHaveLength(5);
});
