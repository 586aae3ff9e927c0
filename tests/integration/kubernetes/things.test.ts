import { once } from 'node:events';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { beforeAll, expect, it, vi } from 'vitest';
import { cli, startCli } from '../../support/cli';
import { bash, call } from '../../support/fake-api';
import { useFakeApi } from '../../support/journal';
import { requires } from '../../support/requires';
import { useSite } from '../../support/site';
import { tempFolder } from '../../support/temp';
import { createNamespace, IMAGE, type Namespace } from './cluster';

const describeCluster = await requires('cluster');

describeCluster("the user's things on a cluster", () => {
  let namespace: Namespace;
  let onCluster: string[];
  let env: NodeJS.ProcessEnv;
  beforeAll(async () => {
    namespace = await createNamespace();
    onCluster = ['--namespace', namespace.name, '--image', IMAGE, '--json'];
    // With no engine to fall back on, whatever works has worked on a pod.
    env = { ...namespace.env, DOCKER_HOST: 'unix:///no-engine.sock' };
    return namespace.dropTraffic('networkpolicies');
  });
  const expectNothingLeft = () => expect.poll(namespace.objects, { interval: 500 }).toBe('');

  it('checks an image, and names what it lacks', async () => {
    const flags = ['--namespace', namespace.name, '--require-program', 'absent', '--json'];
    const { code, json, stderr } = await cli(tempFolder(), ['sandbox', 'check', IMAGE, ...flags], env);
    expect(code, stderr).toBe(1);
    expect(json.checks.filter(({ passed }) => !passed)).toMatchObject([
      { message: expect.stringContaining('absent') },
    ]);
    await expectNothingLeft();
  });

  it('saves a profile from a bare desktop, and gives it, a copy and an allowed host to a parent and its child', async () => {
    const [home, out, project] = [tempFolder(), tempFolder(), join(tempFolder(), 'project')];
    const desktop = startCli(home, ['desktop', ...onCluster, '--setup', 'printf kept > note'], env);
    let progress = '';
    desktop.child.stderr.on('data', (chunk) => {
      progress += chunk;
    });
    const [printed] = await once(desktop.child.stdout, 'data');
    await expect.poll(() => progress, { timeout: 90_000 }).toContain('The desktop is ready');
    const saving = await cli(home, ['profile', 'save', JSON.parse(printed).session, 'work'], env);
    expect(saving.code, saving.stderr).toBe(0);
    desktop.child.kill('SIGINT');
    await desktop.done;
    await expectNothingLeft();

    const { port, seen } = await useSite();
    const visit = (who) => bash(`curl -s localhost:${port}/${who}-$(cat note project/in) > project/out`);
    const hasSeen = (who) => seen.includes(`localhost:${port}/${who}-keptcopied`);
    await useFakeApi({
      script({ body: { messages } }) {
        const isChild = JSON.stringify(messages[0]).includes('child agent');
        if (isChild) return messages.length > 1 ? { text: 'Done' } : { calls: [visit('child')] };
        if (messages.length === 1)
          return { calls: [visit('parent'), call('spawn_agent', { task: 'Look too' })] };
        return vi.waitUntil(() => hasSeen('child'), 120_000).then(() => ({ text: 'Done' }));
      },
    });
    await mkdir(project);
    await writeFile(join(project, 'in'), 'copied');
    const from = ['--profile', 'work', '--copy', project, '--allow', `localhost:${port}`];
    const flags = [
      ...from,
      '--open',
      `localhost:${port}/opened`,
      '--agents',
      '--save',
      'project',
      '--save-to',
      out,
    ];
    const { json, stderr } = await cli(home, ['run', 'Look', ...onCluster, ...flags], env);
    expect(json?.status, stderr).toBe('finished');
    expect(['parent', 'child'].filter(hasSeen)).toHaveLength(2);
    expect(seen).toContain(`localhost:${port}/opened`);
    expect(await readFile(join(out, 'project', 'out'), 'utf8')).toContain('hello from');
    await expectNothingLeft();
  }, 300_000);
});
