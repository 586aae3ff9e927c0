import { once } from 'node:events';
import Anthropic from '@anthropic-ai/sdk';
import { expect, test } from 'vitest';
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
