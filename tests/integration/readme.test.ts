import { exec, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { createInterface } from 'node:readline';
import { promisify } from 'node:util';
import { beforeAll, expect, it, onTestFinished, vi } from 'vitest';
import { parse } from 'yaml';
import { appPaths } from '../../electron/paths';
import { takesScreenshots, VERCEL_AGENT } from '../support/agents/vercel-agent';
import { BUILD_TIMEOUT_MS, ensureImage } from '../support/docker';
import { computer, imagesIn } from '../support/fake-api';
import { useFakeApi } from '../support/journal';
import { requires } from '../support/requires';
import { tempFolder } from '../support/temp';

const describeDocker = await requires('docker');
const read = (path: string) => readFileSync(join(appPaths.root, path), 'utf8');
const [[start, test], examples] = blocksOf('README.md').map(({ text }) => text.split('\n'));
const needsDocker = (command: string) => command.startsWith('afterimage run');

function blocksOf(page: string) {
  return [...read(page).matchAll(/```(\w+)\n(.*?)\n```/gs)].map(([, language, text]) => ({ language, text }));
}

/** A page's commands in order. Those in a `console` block come with the output that it shows. */
function stepsOf(page: string): { command: string; shown?: string }[] {
  return blocksOf(page).flatMap(({ language, text }) => {
    if (language === 'sh') return text.split('\n').map((command) => ({ command }));
    if (language === 'yaml')
      return parse(text).map(({ run }) => ({ command: run.replace('npx --no -- ', '') }));
    const steps = text.split(/^\$ /m).slice(1);
    return steps
      .map((step) => step.split('\n'))
      .map(([command, ...lines]) => ({ command, shown: lines.join('\n') }));
  });
}

/** Matches the whole of an output, whatever the width of its gaps. `…` is the rest of a line, or alone any lines. */
function patternOf(shown: string): RegExp {
  const lines = shown
    .trim()
    .split('\n')
    .map((line) => {
      if (line === '…') return '(.*\\n)*';
      const literal = line.trim().replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');
      return ` *${literal.replace(/ +/g, ' +').replaceAll('…', '.*')}\\n`;
    });
  return new RegExp(`^${lines.join('')}$`);
}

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

/** Does what a walkthrough says, with an agent of ours for the reader's. Only `echo $?` may follow a failure. */
async function follow(page: string): Promise<void> {
  const { cwd, env, run } = newShell();
  let address = '';
  let status = 0;
  let stopProxy = async () => {};
  onTestFinished(() => stopProxy());

  for (const { command, shown } of stepsOf(page)) {
    if (command !== 'echo $?') expect(status, `the status before ${command}`).toBe(0);
    if (command.startsWith('afterimage proxy')) {
      await stopProxy();
      const proxy = spawn(`exec ${command.replace('8787', '0')}`, { cwd, env, shell: true });
      const closed = once(proxy, 'close');
      stopProxy = async () => void (proxy.kill() && (await closed));
      [address] = await once(createInterface(proxy.stdout), 'line');
      continue;
    }
    const ours = command
      .replace('node agent.js', VERCEL_AGENT.join(' '))
      .replace('http://127.0.0.1:8787', address);
    const { stdout, code } = await run(`(exit ${status}); ${ours}`).then(
      (printed) => ({ stdout: printed, code: 0 }),
      (failure) => failure,
    );
    if (shown) expect(stdout, command).toMatch(patternOf(shown));
    status = code;
  }
  expect(status).toBe(0);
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

it('shows why the sample forgot', () => follow('docs/why-did-it-forget.md'));

it("cuts an agent's bill", async () => {
  const api = await useFakeApi({ script: takesScreenshots });
  vi.stubEnv('AGENT_TURNS', '12');
  await follow('docs/cut-the-bill.md');
  const upToTen = [...Array(11).keys()];
  expect(api.received.map(({ body }) => imagesIn(body).length)).toEqual([...upToTen, 11, ...upToTen, 3]);
});

it('gates an agent in CI', async () => {
  await useFakeApi({ script: takesScreenshots });
  vi.stubEnv('AGENT_TURNS', '5');
  await follow('docs/gate-it-in-ci.md');
});

describeDocker('the example run', () => {
  beforeAll(ensureImage, BUILD_TIMEOUT_MS);

  it.each(examples.filter(needsDocker))('%s', async (command) => {
    const api = await useFakeApi({ script: [{ calls: [computer('screenshot')] }] });
    await newShell().run(command);
    expect(api.received).toHaveLength(2);
  });
});
