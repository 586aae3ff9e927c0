import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { startCli } from '../../support/cli';
import { testEngine } from '../../support/docker';
import { startFakeApi } from '../../support/fake-api';
import { containersOf } from '../../support/service';
import { tempFolder } from '../../support/temp';

const LIMITS = ['--max-turns', '10000', '--max-cost', '10000'];

export const namesIn = (folder) => (existsSync(folder) ? readdirSync(folder) : []);

export function eventsIn(log) {
  return log
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line));
}

/** One session of the built command, with a home and a model of its own, so that several can run at once. */
export async function crashable(script, home = tempFolder()) {
  const api = await startFakeApi({ script });
  const env = { ANTHROPIC_BASE_URL: api.url, ANTHROPIC_API_KEY: api.key };
  const start = (...args) => startCli(home, [...args, '--json'], env);
  let id: string;
  const session = {
    api,
    get id() {
      id ??= namesIn(join(home, 'sessions'))[0];
      return id;
    },
    path: (name) => join(home, 'sessions', session.id ?? '', name),
    /** Without a last line that is unfinished. */
    log() {
      const path = session.path('events.jsonl');
      const content = existsSync(path) ? readFileSync(path, 'utf8') : '';
      return content.slice(0, content.lastIndexOf('\n') + 1);
    },
    events: (type) => eventsIn(session.log()).filter((event) => event.type === type),
    run: () => start('run', 'Count', '--network', 'off', '--size', '640x480', ...LIMITS),
    resume: (...args) => start('resume', session.id, ...args),
    send: (text) => start('send', session.id, text).done,
    async removeContainers() {
      const { docker } = await testEngine();
      for (const { Id } of id ? await containersOf(id) : [])
        await docker.getContainer(Id).remove({ force: true });
    },
  };
  onTestFinished(async () => {
    await api.close();
    await session.removeContainers();
  });
  return session;
}

/** Waits for a condition, looking often enough to catch a step half done. Fails if the command ends first. */
export async function during({ child, done }, condition) {
  await vi.waitUntil(() => child.exitCode !== null || condition(), { timeout: 120_000, interval: 3 });
  if (child.exitCode !== null) throw new Error(`The command ended by itself:\n${(await done).stderr}`);
}

export function kill({ child, done }) {
  child.kill('SIGKILL');
  return done;
}
