import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { onTestFinished } from 'vitest';
import { LONG_SAMPLE } from '#shared/log/samples';
import { appPaths } from '../../electron/paths';
import { type Script, startFakeApi } from './fake-api';
import { NO_CLOUD_IDENTITY } from './setup/no-cloud-identity';

interface AppOptions {
  script?: Script;
  /** Whether the app gets the engine that the tests' DOCKER_HOST names. */
  docker?: boolean;
  key?: boolean;
  /** A server of the test's own, in place of the fake API. */
  baseUrl?: string;
  /** Fills the data folder before the app starts. */
  prepare?: (home: string) => Promise<unknown>;
  env?: NodeJS.ProcessEnv;
  /** The session to open on, in place of the one that the app would choose. */
  source?: string;
}

/**
 * Serves the built app, with a data folder and a fake API of its own, until the test ends.
 * With no options at all it opens on the long sample; `{}` is a first start.
 */
export async function serveApp(
  { script, docker = false, key = false, baseUrl, prepare, env, source }: AppOptions = {
    source: LONG_SAMPLE,
  },
) {
  const home = await mkdtemp(join(tmpdir(), 'afterimage-window-'));
  await prepare?.(home);
  const api = await startFakeApi({ script });
  const args = ['serve', ...(source ? [source] : []), '--port', '0'];
  const child = spawn(process.execPath, [join(appPaths.root, 'out/main/cli.js'), ...args], {
    env: {
      PATH: process.env.PATH,
      ...NO_CLOUD_IDENTITY,
      AFTERIMAGE_HOME: home,
      DOCKER_HOST: (docker && process.env.DOCKER_HOST) || `unix://${join(home, 'no-docker.sock')}`,
      ANTHROPIC_BASE_URL: baseUrl ?? api.url,
      ANTHROPIC_API_KEY: key ? api.key : undefined,
      ...env,
    },
  });
  const closed = once(child, 'close');
  let stderr = '';
  child.stderr.on('data', (chunk) => {
    stderr += chunk;
  });
  onTestFinished(async () => {
    child.kill('SIGTERM');
    await closed;
    await api.close();
    await rm(home, { recursive: true });
  });

  for await (const url of createInterface(child.stdout)) return { url, home, api };
  await closed;
  throw new Error(`The app did not start: ${stderr}`);
}
