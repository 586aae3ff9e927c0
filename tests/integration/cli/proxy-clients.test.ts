import { createAnthropic } from '@ai-sdk/anthropic';
import { ChatAnthropic } from '@langchain/anthropic';
import { expect, it, onTestFinished, vi } from 'vitest';
import { proxyCommand } from '#shared/app/snippet';
import { runLangChainAgent } from '../../support/agents/langchain-agent';
import { screenshot } from '../../support/agents/other-logs';
import { keepsLooking, runPlainAgent } from '../../support/agents/plain-agent';
import { runVercelAgent, takesScreenshots } from '../../support/agents/vercel-agent';
import { cli, startCli } from '../../support/cli';
import { imagesIn, startFakeApi } from '../../support/fake-api';
import { tempFolder } from '../../support/temp';

const run = { turns: 6, picture: screenshot };

it.each([
  ["Anthropic's SDK", keepsLooking, () => runPlainAgent(run)],
  ["Vercel's SDK", takesScreenshots, () => runVercelAgent({ ...run, anthropic: createAnthropic() })],
  [
    'LangChain',
    takesScreenshots,
    () => runLangChainAgent(new ChatAnthropic({ model: 'claude-sonnet-5-5' }), 6),
  ],
])('the command that we offer, and the line that it prints, hold %s to N', async (_, script, agent) => {
  const home = tempFolder();
  const api = await startFakeApi({ script });
  onTestFinished(() => api.close());
  const [, ...args] = proxyCommand({ keep: 3, batch: 2, pins: [1] }).split(' ');
  const { child, done } = startCli(home, [...args, '--upstream', api.url]);
  let notes = '';
  child.stderr.on('data', (chunk) => (notes += chunk));
  await expect.poll(() => notes).toMatch(/export ANTHROPIC_BASE_URL=\S+\n/);
  vi.stubEnv('ANTHROPIC_BASE_URL', /export ANTHROPIC_BASE_URL=(\S+)/.exec(notes)[1]);
  vi.stubEnv('ANTHROPIC_API_KEY', api.key);
  onTestFinished(() => void vi.unstubAllEnvs());

  await agent();
  child.kill('SIGINT');
  await done;
  expect(api.received.map(({ body }) => imagesIn(body).length)).toEqual([0, 1, 2, 3, 2, 3]);
  const [, session] = /Recording session (\S+)/.exec(notes);
  const { json } = await cli(home, ['check', session, '--max-images', '3', '--min-cached', '40', '--json']);
  expect(json).toMatchObject({ passed: true, requests: 6, failures: [] });
});
