import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { beforeAll, expect, it, onTestFinished, vi } from 'vitest';
import { parse, stringify } from 'yaml';
import { cli } from '../../support/cli';
import { bash, computer } from '../../support/fake-api';
import { useFakeApi } from '../../support/journal';
import { requires } from '../../support/requires';
import { lastBlocks, startSession, until } from '../../support/service';
import { tempFolder } from '../../support/temp';
import { createNamespace, IMAGE, type Namespace } from './cluster';

const describeCluster = await requires('cluster');

/** A kubeconfig that leads to the cluster through a link that can be cut. */
async function fragileLink({ env }: Namespace) {
  const config = parse(await readFile(env.KUBECONFIG, 'utf8'));
  const { cluster } = config.clusters[0];
  const { hostname, port } = new URL(cluster.server);
  const sockets = [];
  const server = createServer((near) => {
    const far = connect(Number(port), hostname);
    for (const socket of [near, far]) sockets.push(socket.on('error', () => {}));
    near.pipe(far).pipe(near);
  });
  await once(server.listen(0, hostname), 'listening');
  onTestFinished(() => void server.close());
  cluster.server = `https://${hostname}:${server.address().port}`;
  const path = join(tempFolder(), 'kubeconfig');
  await writeFile(path, stringify(config));
  return { path, cut: () => sockets.splice(0).map((socket) => socket.destroy()) };
}

describeCluster('sessions on a cluster', () => {
  let namespace: Namespace;
  let onCluster: string[];
  beforeAll(async () => {
    namespace = await createNamespace();
    onCluster = ['--engine', 'kubernetes', '--namespace', namespace.name, '--image', IMAGE];
    return namespace.dropTraffic('networkpolicies');
  });
  const expectNothingLeft = () => expect.poll(namespace.objects, { interval: 500 }).toBe('');

  it('runs with the network off and no key in the cluster, and resumes and replays with no flags', async () => {
    const api = await useFakeApi({
      script: [
        { calls: [bash('echo mine > note; cat /proc/*/environ | tr "\\0" " "'), computer('screenshot')] },
        { text: 'Done.' },
        { calls: [bash('cat note')] },
      ],
    });
    const home = tempFolder();
    const afterimage = (...args) => cli(home, [...args, '--json'], namespace.env);
    const first = await afterimage('run', 'Write', ...onCluster, '--network', 'off', '--keep-sandbox');
    expect(first.json, first.stderr).toMatchObject({ status: 'finished', turns: 2 });
    const { session, container } = first.json;
    const inCluster = JSON.stringify(lastBlocks(api)) + (await namespace.kubectl('get pods,jobs -o json'));
    expect(inCluster).toContain('SCREEN_SIZE=');
    expect(inCluster).toContain('image/png');
    expect(inCluster).not.toContain(process.env.ANTHROPIC_API_KEY);

    const resumed = await afterimage('resume', session, 'Read it');
    expect(resumed.stderr).toContain('proof that the network is off');
    expect(JSON.stringify(lastBlocks(api))).toContain('mine');
    expect(first.stderr).toContain(
      `kubectl --context test --namespace ${namespace.name} delete job ${container}`,
    );
    await namespace.kubectl(`delete job ${container}`);

    expect((await afterimage('replay', session, '--network', 'on')).json).toMatchObject({
      status: 'finished',
      compared: 1,
    });
    await expectNothingLeft();
  });

  it('sweeps in parallel, and stays on its cluster when the current context changes', async () => {
    const env = { KUBECONFIG: join(tempFolder(), 'kubeconfig') };
    const config = parse(await readFile(namespace.env.KUBECONFIG, 'utf8'));
    await writeFile(env.KUBECONFIG, stringify(config));
    await useFakeApi({
      script({ index, body }) {
        if (index === 0)
          writeFileSync(env.KUBECONFIG, stringify({ ...config, 'current-context': 'another' }));
        return body.messages.length === 1 ? { calls: [bash('echo x >> note')] } : undefined;
      },
    });
    const home = tempFolder();
    const file = join(home, 'task.yaml');
    await writeFile(file, 'instructions: Write\ncheck: test "$(cat note)" = x');
    const flags = ['--keep', '1,2,3', '--parallel', '2', '--network', 'off', '--json'];
    const { json, stderr } = await cli(home, ['run', '--tasks', file, ...onCluster, ...flags], env);
    expect(json?.runs, stderr).toMatchObject(Array(3).fill({ result: 'success' }));
    await expectNothingLeft();
  });

  it('tells a dropped connection from an eviction, and goes on after each', async () => {
    const link = await fragileLink(namespace);
    vi.stubEnv('KUBECONFIG', link.path);
    const waits = { calls: [bash('sleep 500')] };
    const { api, session, run, conversation } = await startSession(
      [{ calls: [bash('echo mine > note')] }, waits, { calls: [bash('cat note')] }, waits],
      { engine: 'kubernetes', namespace: namespace.name, image: IMAGE, network: true },
    );
    await until(() => api.received.length === 2);
    const pod = conversation.run.container;
    link.cut();
    expect(await session.ending).toMatchObject({
      reason: expect.stringContaining('The connection to the pod dropped'),
      cause: { remedy: 'retry' },
    });

    const second = run({ type: 'resume' });
    await until(() => api.received.length === 4);
    expect(JSON.stringify(lastBlocks(api))).toContain('mine');
    await namespace.evict(pod);
    expect(await second).toMatchObject({
      reason: expect.stringMatching(/evicted.*Its files are gone/),
      cause: { remedy: 'retry' },
    });

    expect(await run({ type: 'resume' })).toMatchObject({ outcome: 'finished' });
    expect(JSON.stringify(lastBlocks(api))).toContain('this is a new one');
  });

  it('is checked by doctor', async () => {
    const { json } = await cli(tempFolder(), ['doctor', ...onCluster, '--json'], namespace.env);
    expect(json.checks).toMatchObject({
      engine: { status: 'ok', message: expect.stringContaining(`namespace ${namespace.name}`) },
      image: { status: 'ok' },
      network: { status: 'ok' },
    });
  });
});
