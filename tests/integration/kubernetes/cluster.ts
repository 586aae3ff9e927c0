import { execFile, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { vi } from 'vitest';
import { parse, stringify } from 'yaml';
import { connectKubernetes } from '../../../electron/sandbox/kubernetes/backend';

/** What .ci/cluster has put on the node. */
export const IMAGE = 'localhost/afterimage-sandbox:test';
const ROLE = fileURLToPath(new URL('../../../resources/kubernetes/role.yaml', import.meta.url));

export const desktop = (options = {}) => ({
  image: IMAGE,
  size: { width: 640, height: 480 },
  network: true,
  session: randomUUID(),
  ...options,
});

async function run(program: string, args: string[], input?: string) {
  const running = promisify(execFile)(program, args);
  if (input) running.child.stdin.end(input);
  return (await running).stdout.trim();
}

export type Namespace = Awaited<ReturnType<typeof createNamespace>>;

/** A namespace that admits only "restricted" pods, and a user who has the documented Role there and nothing else. */
export async function createNamespace() {
  const folder = process.env.AFTERIMAGE_TEST_CLUSTER;
  const name = `test-${randomUUID().slice(0, 8)}`;
  const admin = ['--kubeconfig', join(folder, 'kubeconfig'), '--namespace', name];
  const kubectl = (words: string, input?: string) => run('kubectl', [...admin, ...words.split(' ')], input);
  const apply = (...items) =>
    kubectl('apply -f -', JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));
  await apply(
    {
      apiVersion: 'v1',
      kind: 'Namespace',
      metadata: { name, labels: { 'pod-security.kubernetes.io/enforce': 'restricted' } },
    },
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'user' } },
    parse(await readFile(ROLE, 'utf8')),
    {
      apiVersion: 'rbac.authorization.k8s.io/v1',
      kind: 'RoleBinding',
      metadata: { name: 'afterimage' },
      roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'Role', name: 'afterimage' },
      subjects: [{ kind: 'ServiceAccount', name: 'user', namespace: name }],
    },
  );
  const config = parse(await readFile(admin[1], 'utf8'));
  config.clusters[0].cluster['certificate-authority'] = join(folder, 'pki', 'apiserver.crt');
  config.users[0].user = { token: await kubectl('create token user') };
  const env = { KUBECONFIG: join(folder, `${name}.yaml`) };
  await writeFile(env.KUBECONFIG, stringify(config));
  await vi.waitFor(() => kubectl('get serviceaccount default'), { timeout: 30_000 });

  return {
    name,
    env,
    kubectl,
    apply,
    connect: (limits?) => connectKubernetes({ owner: 'test', namespace: name, env, limits }),
    /** Everything that Afterimage has in the namespace. */
    objects: () => kubectl('get pods,jobs,networkpolicies -o name'),
    evict: (pod: string) =>
      kubectl(
        `create --raw /api/v1/namespaces/${name}/pods/${pod}/eviction -f -`,
        JSON.stringify({ apiVersion: 'policy/v1', kind: 'Eviction', metadata: { name: pod } }),
      ),

    /**
     * Drops the packets of each pod that gets a policy, which the test cluster's network plugin does not, or of every
     * pod. Returns what undoes that.
     */
    dropTraffic(of: 'networkpolicies' | 'pods') {
      const rules: string[][] = [];
      const seen = new Set<string>();
      const watch = spawn('kubectl', [
        ...admin,
        'get',
        of,
        '--watch',
        '-o',
        'jsonpath={.metadata.name} {.status.podIP}{"\\n"}',
      ]);
      createInterface(watch.stdout).on('line', async (line) => {
        const [pod, listed] = line.split(' ');
        if (seen.has(pod) || (of === 'pods' && !listed)) return;
        seen.add(pod);
        const address =
          listed || (await kubectl(`get pod ${pod} -o jsonpath={.status.podIP}`).catch(() => ''));
        for (const chain of address ? ['FORWARD', 'INPUT'] : []) {
          const rule = [chain, '--source', address, '--jump', 'DROP'];
          await run('iptables', ['--wait', '--insert', ...rule]);
          rules.push(rule);
        }
      });
      return async () => {
        watch.kill();
        for (const rule of rules.splice(0)) await run('iptables', ['--wait', '--delete', ...rule]);
      };
    },
  };
}
