import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import { parseJson } from '../../electron/store/json';

const CLI = fileURLToPath(new URL('../../out/main/cli.js', import.meta.url));

/** Starts the built command. It gets an engine and an API only if this process has been given them. */
export function startCli(home, args, env = {}) {
  const nowhere = { DOCKER_HOST: `unix://${home}/no-engine.sock` };
  const child = spawn(process.execPath, [CLI, ...args], {
    env: { ...nowhere, ...process.env, AFTERIMAGE_HOME: home, ...env },
  });
  onTestFinished(() => child.kill('SIGKILL'));
  const done = Promise.all([
    once(child, 'exit'),
    text(child.stdout),
    text(child.stderr).catch(() => ''),
  ]).then(([[code], stdout, stderr]) => ({
    code,
    stdout,
    stderr,
    json: parseJson(stdout),
  }));
  return { child, done };
}

export function cli(home, args, env = {}) {
  return startCli(home, args, env).done;
}
