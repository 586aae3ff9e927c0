import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { promisify } from 'node:util';
import { expect, it, onTestFinished } from 'vitest';
import { cli } from '../../support/cli';
import { tempFolder } from '../../support/temp';

it('reports every check when nothing is set up, and fails', async () => {
  const home = tempFolder();
  writeFileSync(`${home}/settings.json`, JSON.stringify({ dockerHost: `unix://${home}/none.sock` }));
  const { code, json } = await cli(home, ['doctor', '--json']);
  expect(code).toBe(1);
  expect(json).toMatchObject({
    ok: false,
    checks: {
      data: { status: 'ok', message: home },
      key: { status: 'failed', message: expect.stringContaining('ANTHROPIC_API_KEY') },
      engine: { status: 'failed', message: expect.stringContaining('the dockerHost setting') },
      image: { status: 'skipped' },
      containers: { status: 'skipped' },
      electron: { status: expect.stringMatching(/ok|warning/) },
    },
  });
});

it('reports bad settings, and never prints the key', async () => {
  const home = tempFolder();
  writeFileSync(`${home}/settings.json`, '{');
  const { code, stdout } = await cli(home, ['doctor'], { ANTHROPIC_API_KEY: 'a-secret' });
  expect(code).toBe(1);
  expect(stdout).toMatch(/^failed +data .*settings\.json cannot be read.*^ok +key/ms);
  expect(stdout).not.toContain('a-secret');
});

it('exits while a clean-up waits for an engine that never answers', async () => {
  const home = tempFolder();
  const server = createServer().listen(`${home}/engine.sock`);
  onTestFinished(() => void server.close());
  const program = `import { startCleanUp } from './electron/service/engine/desktops';
    import { findHome } from './electron/store/home';
    startCleanUp(findHome());
    process.stdin.resume();`;
  const env = { ...process.env, AFTERIMAGE_HOME: home, DOCKER_HOST: `unix://${home}/engine.sock` };
  const run = promisify(execFile)(process.execPath, ['--import=tsx', '--input-type=module', '-e', program], {
    env,
  });
  onTestFinished(() => void run.child.kill());
  const [, version] = await once(server, 'request');
  version.end('{"Version":"1"}');
  const [listing] = await once(server, 'request');
  expect(listing.url).toContain('/containers/json');
  run.child.stdin.end();
  await run;
  expect(run.child.exitCode).toBe(0);
});
