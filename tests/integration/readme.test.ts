import { exec, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { createInterface } from 'node:readline';
import { promisify } from 'node:util';
import { beforeAll, expect, it, onTestFinished } from 'vitest';
import { appPaths } from '../../electron/paths';
import { BUILD_TIMEOUT_MS, ensureImage } from '../support/docker';
import { computer } from '../support/fake-api';
import { useFakeApi } from '../support/journal';
import { requires } from '../support/requires';
import { tempFolder } from '../support/temp';

const describeDocker = await requires('docker');
const read = (path: string) => readFileSync(join(appPaths.root, path), 'utf8');
const commands = [...read('README.md').matchAll(/```sh\n(.*?)\n```/gs)].flatMap(([, block]) =>
  block.split('\n'),
);
const [start, test, ...examples] = commands;
const needsDocker = (command: string) => command.startsWith('afterimage run');

/** A shell in an empty folder, with the built command on its PATH. */
function newShell() {
  const cwd = tempFolder();
  const cli = join(appPaths.root, 'out/main/cli.js');
  writeFileSync(join(cwd, 'afterimage'), `#!/bin/sh\nexec '${process.execPath}' '${cli}' "$@"\n`, {
    mode: 0o755,
  });
  const env = {
    DOCKER_HOST: `unix://${cwd}/no-engine.sock`,
    ...process.env,
    PATH: `${cwd}${delimiter}${process.env.PATH}`,
    AFTERIMAGE_HOME: join(cwd, 'home'),
  };
  return { cwd, env, run: async (command: string) => (await promisify(exec)(command, { cwd, env })).stdout };
}

it('gives the command that CI tests with', () => {
  const steps = test.replace(/\s*#.*/, '').split(' && ');
  for (const step of steps) expect(read('.ci/run')).toMatch(new RegExp(`(^| )${step}$`, 'm'));
});

it('opens the app, in a browser where there is no display', async () => {
  expect(start).toMatch(/^npm ci && npm start\b/);
  // Installing and building are done: this very test runs from them.
  const { DISPLAY: _x, WAYLAND_DISPLAY: _wayland, ...env } = newShell().env;
  const app = spawn('npm', ['start', '--silent', '--ignore-scripts'], {
    cwd: appPaths.root,
    env,
    detached: true,
  });
  onTestFinished(() => void process.kill(-Number(app.pid)));
  const [address] = await once(createInterface(app.stdout), 'line');
  expect(await (await fetch(address)).text()).toContain('<title>Afterimage');
}, 60_000);

it('has examples that do what their comments say', async () => {
  const { cwd, run } = newShell();
  const printed: string[] = [];
  for (const command of examples.filter((each) => !needsDocker(each))) printed.push(await run(command));
  expect(printed[0]).toContain('What if N were 1');
  expect(printed[2]).toContain(/"(.*)"$/.exec(examples[2])?.[1]);
  expect(statSync(join(cwd, 'sample.html')).size).toBeGreaterThan(100_000);
});

describeDocker('the example run', () => {
  beforeAll(ensureImage, BUILD_TIMEOUT_MS);

  it.each(examples.filter(needsDocker))('%s', async (command) => {
    const api = await useFakeApi({ script: [{ calls: [computer('screenshot')] }] });
    await newShell().run(command);
    expect(api.received).toHaveLength(2);
  });
});
