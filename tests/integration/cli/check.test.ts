import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { freshRun } from '../../support/agents/fresh-prompts';
import { body, jsonLines } from '../../support/agents/other-logs';
import { takesScreenshots, VERCEL_AGENT } from '../../support/agents/vercel-agent';
import { cli, startCli } from '../../support/cli';
import { imagesIn, startFakeApi } from '../../support/fake-api';
import { saved, tempFolder } from '../../support/temp';

const node = (program) => [process.execPath, '-e', program];
const limitsOf = ({ json }) => json.failures.map(({ limit }) => limit);
const turnsOf = (task, keep) => [1, 2, 3, 4, 5].map((turn) => body(turn, { task, keep }));

async function behindProxy(flags, command, home = tempFolder()) {
  const api = await startFakeApi({ script: takesScreenshots });
  onTestFinished(() => api.close());
  const args = ['check', '--json', '--upstream', api.url, ...flags, '--', ...command];
  return { api, ...startCli(home, args, { ANTHROPIC_API_KEY: api.key }) };
}

describe('a command', () => {
  it('goes from red to green with --keep, for an agent that knows nothing of it', async () => {
    const limits = ['--max-images', '3', '--min-cached', '20', '--max-bytes', '1MB', '--max-cost', '1'];
    const red = await (await behindProxy(limits, VERCEL_AGENT)).done;
    expect(red).toMatchObject({ code: 1, json: { passed: false, requests: 8 } });
    expect(red.json.failures).toMatchObject([
      ...[5, 6, 7, 8].map((turn) => ({ limit: 'max-images', turn, actual: turn - 1, allowed: 3 })),
      { limit: 'min-cached', turn: 2, actual: 0, misses: [{ cause: 'unmarked' }] },
    ]);
    expect(red.stderr).toContain('Finished after 8 turns.');

    const home = tempFolder();
    const { api, done } = await behindProxy([...limits, '--keep', '3'], VERCEL_AGENT, home);
    const green = await done;
    expect(green).toMatchObject({ code: 0, json: { passed: true, requests: 8, failures: [], warnings: [] } });
    expect(api.received.map(({ body }) => imagesIn(body).length)).toEqual([0, 1, 2, 3, 3, 3, 3, 3]);
    expect((await cli(home, ['check', ...green.json.sessions, ...limits])).code).toBe(0);
  });

  it.each([
    ['sends nothing', node(''), ['recording'], 'No request'],
    ['fails', node('process.exit(3)'), ['command', 'recording'], 'exit code 3'],
    ['is a line for a shell', ['echo $HOME; true'], ['command', 'recording'], 'no program'],
    [
      'makes a call that is not recorded',
      node("fetch(process.env.OPENAI_BASE_URL + '/completions', { method: 'POST', body: '{}' })"),
      ['recording', 'recording'],
      'unrecorded',
    ],
    [
      'sends a body that cannot be read',
      node("fetch(process.env.ANTHROPIC_BASE_URL + '/v1/messages', { method: 'POST', body: '{' })"),
      ['recording', 'recording'],
      'not recorded',
    ],
  ])('fails when it %s', async (_, command, limits, cause) => {
    const result = await (await behindProxy(['--max-images', '3'], command)).done;
    expect([result.code, limitsOf(result)]).toEqual([1, limits]);
    expect(result.json.failures[0].cause).toContain(cause);
  });

  it.each([
    [[], 2],
    [['--one-session'], 1],
  ])('groups the fresh prompts of two runs, given %j and --keep', async (flags, sessions) => {
    const steps = ['Find a hotel', 'Find a flight'].flatMap((task) => freshRun(task, 3));
    const file = saved(JSON.stringify(steps.map((step) => step.body)));
    const program = `(async () => {
      const { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: key } = process.env;
      const headers = { 'x-api-key': key, 'anthropic-version': '2023-06-01', 'content-type': 'application/json' };
      for (const body of JSON.parse(fs.readFileSync(process.argv[1])))
        await (await fetch(url + '/v1/messages', { method: 'POST', headers, body: JSON.stringify(body) })).text();
    })()`;
    const limits = ['--max-images', '0', '--keep', '0'];
    const { api, done } = await behindProxy([...limits, ...flags], [...node(program), file]);
    const { json } = await done;
    expect(json).toMatchObject({ passed: true, requests: 6, warnings: [] });
    expect(json.sessions).toHaveLength(sessions);
    expect(api.received.flatMap(({ body }) => imagesIn(body))).toEqual([]);
  });

  it('goes on to where the environment pointed, by an older variable too', async () => {
    const api = await startFakeApi();
    onTestFinished(() => api.close());
    const program = `fetch(process.env.ANTHROPIC_API_URL + '/v1/messages', { method: 'POST', body: process.argv[1] })`;
    const args = ['check', '--max-images', '3', '--', ...node(program), JSON.stringify(body(1))];
    // Were the variable ignored, the request would end at this closed door, and not at the real API.
    const { stdout } = await cli(tempFolder(), args, { ANTHROPIC_API_URL: api.url, https_proxy: api.url });
    expect([stdout, api.received.length]).toEqual(['Passed: 1 request in 1 conversation.\n', 1]);
  });

  it('gets a signal, and has failed however it then ends', async () => {
    const ready = join(tempFolder(), 'ready');
    const program = `process.on('SIGTERM', () => { console.log('Told to stop'); process.exit(0); });
      require('fs').writeFileSync(process.argv[1], ''); setTimeout(() => {}, 60_000);`;
    const { child, done } = await behindProxy([], [...node(program), ready]);
    await expect.poll(() => existsSync(ready)).toBe(true);
    child.kill('SIGTERM');
    const { code, json, stderr } = await done;
    expect([code, json.failures[0].cause]).toEqual([1, 'The command was stopped by SIGTERM.']);
    expect(stderr).toContain('Told to stop');
  });
});

describe('a log', () => {
  it('is judged in every conversation, and leaves no session behind', async () => {
    const home = tempFolder();
    const log = saved(jsonLines([...turnsOf('One', 2), ...turnsOf('Another', 9).slice(0, 4)]));
    const { code, stdout } = await cli(home, ['check', log, '--max-images', '2']);
    expect(code).toBe(1);
    expect(stdout.split('\n')).toEqual([
      'max-images: conversation 2, turn 4: It sends 3 images, and the limit is 2.',
      'Failed: 9 requests in 2 conversations, 1 failure.',
      '',
    ]);
    expect(readdirSync(home)).toEqual([]);
  });

  it('fails when it is empty', async () => {
    const result = await cli(tempFolder(), ['check', saved(''), '--max-images', '2', '--json']);
    expect([result.code, result.json.requests, limitsOf(result)]).toEqual([1, 0, ['recording']]);
  });
});

it.each([
  [['sample'], 'any log would pass'],
  [['--max-images', '3'], 'Give one log'],
  [['--max-images', '3', 'node', 'agent.js'], 'after --'],
  [['sample', '--max-images', '3', '--', 'node'], 'Give one log'],
  [['sample', '--max-images', '3', '--keep', '3'], '--keep is for a command'],
  [['--batch', '2', '--', 'node'], 'Give --keep'],
  [['missing.jsonl', '--max-images', '3'], 'missing.jsonl'],
])('refuses %j', async (args, message) => {
  const { code, stdout, stderr } = await cli(tempFolder(), ['check', ...args]);
  expect([code, stdout]).toEqual([2, '']);
  expect(stderr).toContain(message);
});
