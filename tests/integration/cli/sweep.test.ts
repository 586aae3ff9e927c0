import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, it } from 'vitest';
import { appPaths } from '../../../electron/paths';
import { Library } from '../../../electron/service/stored/library';
import { findHome } from '../../../electron/store/home';
import { listSweeps } from '../../../electron/store/sweeps';
import { cli, startCli } from '../../support/cli';
import { BUILD_TIMEOUT_MS, ensureImage } from '../../support/docker';
import { bash, call } from '../../support/fake-api';
import { useFakeApi } from '../../support/journal';
import { requires } from '../../support/requires';
import { containersOf, until } from '../../support/service';
import { tempFolder } from '../../support/temp';

const describeDocker = await requires('docker');
const PASS = { text: '{"verdict": "pass", "reason": "So it is."}' };
const sweep = (file, ...flags) => ['run', '--tasks', file, '--network', 'off', ...flags];

function taskFile(content) {
  const path = join(tempFolder(), 'tasks.json');
  writeFileSync(path, JSON.stringify(content));
  return path;
}

it.each([
  [['run', 'Look', '--keep', '1,3'], 'Add --tasks FILE'],
  [['run', 'Look', '--repeat', '2'], 'Add --tasks FILE'],
  [['run', 'Look', '--tasks', 'a.yaml'], 'Give either'],
  [['run'], 'Give either'],
  [['run', 'Look', '--cap', '2'], 'Add --tasks FILE'],
  [['run', '--tasks', 'a.yaml', '--parallel', '501'], 'from 1 to 500'],
  [['sweep', 'resume', 'nothing'], 'There is no sweep named'],
  [['run', '--tasks', 'a.yaml', '--keep', '1,x'], '--keep is "x"'],
])('refuses %j as wrong usage', async (args, message) => {
  expect(await cli(tempFolder(), args)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
});

it('estimates with no key and no engine, and says what it leaves out', async () => {
  const flags = sweep(
    taskFile({ instructions: 'Go' }),
    '--keep',
    '1,5',
    '--least',
    '3',
    '--vary-recall',
    '--estimate',
  );
  const { code, stdout } = await cli(tempFolder(), flags);
  expect(stdout).toMatch(/^2 runs \(1 task, 2 variants\)\. Estimated cost: about \$\d/);
  expect(stdout).toContain('At least 3 is left out at N = 1');
  expect(code).toBe(0);
});

describeDocker('afterimage run --tasks', () => {
  beforeAll(ensureImage, BUILD_TIMEOUT_MS);

  it("adds a task's own text to the system prompt", async () => {
    const api = await useFakeApi({ script: [] });
    await cli(tempFolder(), sweep(taskFile({ instructions: 'Look', system: 'Read twice.' })));
    expect(api.received[0].body.system[0].text).toMatch(/\n\nRead twice\.$/);
  });

  it.each([
    ['fix-typo.yaml', 'sed -i s/recieve/receive/ Documents/notes.txt'],
    ['sort-downloads.json', 'mkdir Documents/Invoices && mv Downloads/invoice-* Documents/Invoices'],
    [
      'add-up-expenses.yaml',
      "awk -F'>' '/travel/ {n += $NF} END {print n}' Documents/*.html >Documents/total.txt",
    ],
  ])('passes %s when it is solved, and fails it in the next desktop when not', async (name, solution) => {
    await useFakeApi({
      script: ({ index, body }) => {
        if (!body.tools) return PASS;
        return index === 0 ? { calls: [bash(solution)] } : undefined;
      },
    });
    const file = join(appPaths.resources, 'tasks', name);
    const { code, json } = await cli(tempFolder(), sweep(file, '--keep', 'all,1', '--json'));
    expect(json.runs).toMatchObject([
      { keep: 1, result: 'success', turns: 2 },
      { keep: 'all', result: 'failure', reason: expect.stringContaining('The check exited') },
    ]);
    expect({ code, json }).toMatchObject({ code: 0, json: { smallestKeep: 1, complete: true } });
  });

  it('keeps a broken set-up apart from a failure, in parallel, and prints a table', async () => {
    const api = await useFakeApi({});
    const file = taskFile([
      { name: 'Broken', instructions: 'Go', setup: ['sleep 999 &', 'echo no way; exit 3'] },
      { name: 'Easy', instructions: 'Go', check: 'true' },
    ]);
    const { code, stdout, stderr } = await cli(tempFolder(), sweep(file, '--parallel', '2'));
    expect(stderr).toContain('Set-up command 2 exited with status 3: no way');
    expect(stdout).toMatch(/3 +100% +20–100% +1 of 1 +1 +0 +1\.0/);
    expect(stdout).toContain('N = 3 was not tested on “Broken”: 1 error.');
    expect(api.received).toHaveLength(1);
    expect(code).toBe(1);
  });

  it('ends at a key that the API refuses, and says that an idle --judge-every does nothing', async () => {
    await useFakeApi({});
    const flags = sweep(taskFile({ instructions: 'Go' }), '--repeat', '3', '--judge-every', '2', '--json');
    const { code, json, stderr } = await cli(tempFolder(), flags, { ANTHROPIC_API_KEY: 'wrong' });
    expect(json).toMatchObject({ complete: false, runs: [{ result: 'error' }] });
    expect(stderr).toContain('--judge-every does nothing');
    expect(code).toBe(1);
  });

  it('counts what children and the judge use', async () => {
    const spawn = call('spawn_agent', { task: 'Help', desktop: 'borrow' });
    await useFakeApi({ script: [{ calls: [spawn] }, { text: 'Helped.' }, { text: 'Done.' }, PASS] });
    const home = tempFolder();
    const file = taskFile({ instructions: 'Go', judge: 'It went.' });
    const { json } = await cli(home, sweep(file, '--agents', '--json'));
    const { sessions } = await new Library(findHome(home)).list({});
    const [child, parent] = sessions;
    expect(child.parent).toBe(parent.id);
    expect(json.runs).toMatchObject([{ result: 'success', turns: 3, cost: child.cost + parent.cost }]);
  });

  it('resumes after SIGKILL, without the task file and without repeating a run', async () => {
    const api = await useFakeApi({ script: [{ text: 'Done.' }, { calls: [bash('true')] }, { hang: true }] });
    const home = tempFolder();
    const file = taskFile({ instructions: 'Go', check: 'true' });
    const { child, done } = startCli(home, sweep(file, '--repeat', '2'));
    await until(() => api.received.length === 3);
    const [{ id, runs }] = (await cli(home, ['sweep', 'list', '--json'])).json;
    expect((await cli(home, ['sweep', 'resume', id])).stderr).toContain(`Process ${child.pid} is running`);
    child.kill('SIGKILL');
    expect((await done).stderr).toMatch(/^2 runs .* Estimated cost/);
    rmSync(file);

    const { code, json } = await cli(home, ['sweep', 'resume', id, '--json']);
    expect(json).toMatchObject({
      complete: true,
      runs: [runs[0], { repeat: 2, result: 'success' }],
      retried: [{ repeat: 2, result: 'stopped' }],
    });
    expect(json.spent).toBeGreaterThan(json.runs[0].cost + json.runs[1].cost);
    expect(api.received).toHaveLength(4);
    expect(await containersOf(json.retried[0].session)).toEqual([]);
    expect(code).toBe(0);
  });

  it('serves a monitor, and on Ctrl+C cleans up and keeps what it has', async () => {
    const api = await useFakeApi({ script: [{ text: 'Done.' }, { hang: true }] });
    const home = tempFolder();
    const file = taskFile({ instructions: 'Go' });
    const { child, done } = startCli(home, sweep(file, '--repeat', '3', '--monitor', '--json'));
    await until(() => api.received.length === 2);
    expect((await listSweeps(findHome(home))).sweeps).toMatchObject([
      { running: true, runs: [{ result: 'success' }] },
    ]);
    child.kill('SIGINT');
    const { code, json, stderr } = await done;
    expect(stderr).toMatch(/Monitor: http:\/\/127\.0\.0\.1:\d+/);
    expect({ code, json }).toMatchObject({
      code: 1,
      json: { complete: false, runs: [{ result: 'success' }, { result: 'stopped' }] },
    });
    expect((await listSweeps(findHome(home))).sweeps).toMatchObject([{ running: false, runs: json.runs }]);
    for (const { session } of json.runs) expect(await containersOf(session)).toEqual([]);
  });
});
