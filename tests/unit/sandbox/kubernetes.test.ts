import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { delimiter, join } from 'node:path';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parse, stringify } from 'yaml';
import { removalCommand, StartError } from '../../../electron/sandbox/backend';
import { troubleBehind } from '../../../electron/sandbox/errors';
import { Api, RIGHTS, refusal } from '../../../electron/sandbox/kubernetes/api';
import { stdoutOf } from '../../../electron/sandbox/kubernetes/exec';
import { allowsTraffic, Isolation } from '../../../electron/sandbox/kubernetes/isolation';
import { findTarget } from '../../../electron/sandbox/kubernetes/kubeconfig';
import { delayOf, lossOf } from '../../../electron/sandbox/kubernetes/status';
import { PodWatch } from '../../../electron/sandbox/kubernetes/watch';
import {
  inheritedEngine,
  recordEngine,
  recordedEngine,
} from '../../../electron/service/engine/engine-record';
import { findHome } from '../../../electron/store/home';
import { listen } from '../../support/site';
import { tempFolder } from '../../support/temp';

function file(content) {
  const path = join(tempFolder(), 'config');
  writeFileSync(path, content);
  return path;
}

function targetAt(port, user = {}) {
  const content = stringify({
    'current-context': 'a',
    clusters: [
      { name: 'a', cluster: { server: `http://127.0.0.1:${port}`, 'insecure-skip-tls-verify': true } },
    ],
    users: [{ name: 'a', user }],
    contexts: [{ name: 'a', context: { cluster: 'a', user: 'a' } }],
  });
  return findTarget({}, { KUBECONFIG: file(content) });
}

describe('the kubeconfig', () => {
  const config = (name, namespace?) =>
    stringify({
      'current-context': name,
      clusters: [{ name: 'shared', cluster: { server: `https://${name}.invalid` } }],
      contexts: [{ name, context: { cluster: 'shared', namespace } }],
    });

  it('is merged as kubectl does, whatever editor saved it', () => {
    const first = file(`\uFEFF${config('one', 'team').replaceAll('\n', '\r\n')}`);
    const env = {
      KUBECONFIG: [join(tempFolder(), 'absent'), file('\n'), first, file(config('two'))].join(delimiter),
    };
    expect(findTarget({}, env)).toMatchObject({
      context: 'one',
      namespace: 'team',
      server: 'https://one.invalid',
    });
    expect(findTarget({ namespace: 'mine' }, env).namespace).toBe('mine');
    expect(findTarget({ context: 'two' }, env).namespace).toBe('default');
    expect(() => findTarget({ context: 'three' }, env)).toThrow('has no context named three');
  });

  it('is named when it is missing or broken, and never quoted', () => {
    expect(() => findTarget({}, { KUBECONFIG: join(tempFolder(), 'absent') })).toThrow(
      'There is no kubeconfig at',
    );
    expect(() => findTarget({}, { KUBECONFIG: file('token: [secret\n') })).toThrow(
      /^(?!.*secret).*cannot be read as a kubeconfig/s,
    );
  });

  it.each([
    [200, {}, 'does not answer as a Kubernetes cluster'],
    [404, {}, 'does not answer as a Kubernetes cluster'],
    [200, { exec: { command: 'absent-login-program' } }, 'A login program or a certificate'],
  ])(
    'is blamed, and not the connection, for a web page with %i and the user %j',
    async (status, user, words) => {
      const port = await listen(
        createServer((_, response) =>
          response.writeHead(status, { 'content-type': 'text/html' }).end('<p>Log in'),
        ),
      );
      await expect(new Api(targetAt(port, user)).greet()).rejects.toMatchObject({
        remedy: 'give_up',
        message: expect.stringContaining(words),
      });
    },
  );
});

it('lets go of a watch that the server never answers', async () => {
  const server = createServer();
  const stop = new PodWatch(targetAt(await listen(server)), 'a=b').listen('pod', () => {});
  const [{ socket }] = await once(server, 'request');
  stop();
  await expect.poll(() => socket.destroyed).toBe(true);
});

it('asks for exactly the rights of the documented Role', async () => {
  const { rules } = parse(
    await readFile(new URL('../../../resources/kubernetes/role.yaml', import.meta.url), 'utf8'),
  );
  expect(rules).toEqual(
    RIGHTS.map(({ group, resource, verbs }) => ({ apiGroups: [group], resources: [resource], verbs })),
  );
});

it.each([
  [401, 'Unauthorized', 'give_up', 'does not accept your credentials'],
  [404, 'namespaces "team" not found', 'give_up', 'no namespace named team'],
  [403, 'pods "a" is forbidden: violates PodSecurity', 'give_up', 'team: violates PodSecurity.'],
  [403, 'a is forbidden: User "system:anonymous" cannot create resource "a"', 'give_up', 'Log in to it'],
  [400, 'admission webhook "a" denied the request', 'give_up', 'its administrator'],
  [
    403,
    'exceeded quota: q, requested: memory=3Gi,pods=1, used: memory=0,pods=0, limited: memory=2Gi',
    'give_up',
    'even one',
  ],
  [
    403,
    'exceeded quota: q, requested: memory=3Gi,pods=1, used: memory=0,pods=10, limited: pods=10',
    'wait',
    'over its quota',
  ],
  [429, 'Too many requests', 'wait', 'is busy'],
  [503, 'etcd is down', 'retry', 'answered: etcd is down.'],
])('words a refusal with status %i', (code, message, remedy, words) => {
  expect(refusal({ server: 'S', namespace: 'team' }, code, JSON.stringify({ message }))).toMatchObject({
    remedy,
    message: expect.stringContaining(words),
  });
});

describe("a program's messages", () => {
  const message = (channel, payload) => Buffer.concat([Buffer.of(channel), Buffer.from(payload)]);
  const read = (...messages) => buffer(stdoutOf(Readable.from(messages)));

  it('give stdout whole, and count as dropped unless a status ends them', () =>
    fc.assert(
      fc.asyncProperty(fc.array(fc.uint8Array()), async (chunks) => {
        const output = chunks.map((chunk) => message(1, chunk));
        expect(await read(...output, message(3, '{"status":"Success"}'))).toEqual(Buffer.concat(chunks));
        await expect(read(...output)).rejects.toMatchObject({ remedy: 'retry' });
      }),
      { seed: 1, numRuns: 30 },
    ));
});

describe("a pod's status", () => {
  const inState = (state, phase = 'Pending') => ({ status: { phase, containerStatuses: [{ state }] } });
  const evicted = (message) => ({ status: { phase: 'Failed', reason: 'Evicted', message } });

  it.each([
    [evicted('The node was low on resource: memory.'), 'retry', 'evicted the pod (The node was low'],
    [
      evicted('Pod ephemeral local storage usage exceeds the total limit of containers 10G.'),
      undefined,
      'disk limit',
    ],
    [evicted('Container desktop exceeded its local ephemeral storage limit "10G".'), undefined, 'disk limit'],
    [inState({ terminated: { reason: 'OOMKilled' } }, 'Failed'), undefined, 'out of memory'],
    [{ status: { phase: 'Failed', reason: 'DeadlineExceeded' } }, undefined, 'limit of 7 days'],
  ])('asks for a retry only where the task is not to blame', (pod, remedy, words) => {
    expect(lossOf(pod).message).toContain(words);
    expect(troubleBehind(lossOf(pod))?.remedy).toBe(remedy);
  });

  it('waits out a pull that may pass, and not a missing image or a command that cannot start', () => {
    const pulling = (message, reason = 'ErrImagePull') =>
      delayOf(inState({ waiting: { reason, message } }), 'i');
    for (const message of [
      'pull QPS exceeded',
      'read: connection reset by peer',
      'status: 503 Service Unavailable',
    ])
      expect(pulling(message)).toBeDefined();
    expect(pulling('Back-off pulling image "i"', 'ImagePullBackOff')).toBeDefined();
    expect(() => pulling('Back-off pulling image "i": ErrImagePull: not found', 'ImagePullBackOff')).toThrow(
      'cannot pull it',
    );
    expect(() => delayOf(inState({ terminated: { reason: 'StartError' } }, 'Failed'), 'i')).toThrow(
      StartError,
    );
  });
});

it.each([
  [{}, true],
  [{ matchLabels: { a: '1' } }, true],
  [{ matchLabels: { a: '2' } }, false],
  [{ matchExpressions: [{ key: 'a', operator: 'In', values: ['2'] }] }, false],
  [{ matchExpressions: [{ key: 'b', operator: 'NotIn', values: ['2'] }] }, true],
  [{ matchExpressions: [{ key: 'a', operator: 'Exists' }] }, true],
  [{ matchExpressions: [{ key: 'a', operator: 'DoesNotExist' }] }, false],
])('knows whether a policy for %j opens a way', (podSelector, opens) => {
  const pod = { metadata: { labels: { a: '1' } } };
  expect(allowsTraffic({ spec: { podSelector, policyTypes: ['Egress'], egress: [{}] } }, pod)).toBe(opens);
  expect(allowsTraffic({ spec: { podSelector, policyTypes: ['Egress'] } }, pod)).toBe(false);
});

it('takes no single failed connection as proof that the network is off', async () => {
  const pod = (name) => ({ metadata: { name }, status: { phase: 'Running', podIP: 'P', hostIP: 'N' } });
  const prove = (...answers) => {
    const pods = {
      api: { call: async () => ({ items: [] }) },
      addPolicy: async () => {},
      exec: async (name) =>
        Readable.from([JSON.stringify(name === 'witness' ? ['witness'] : answers.shift())]),
    };
    return new Isolation(pods, pod('witness'), {}).establish(pod('desktop'));
  };
  await expect(prove(['witness'], [], [])).resolves.toBeUndefined();
  await expect(prove(['witness'], [], ['witness'])).rejects.toThrow('still reaches another pod');
});

it("takes a session's cluster from this data folder alone, and lets flags move a replay", async () => {
  const home = findHome(tempFolder());
  const place = { context: 'work', namespace: 'team' };
  await recordEngine(home, 'mine', place);
  expect(await recordedEngine(home, 'imported')).toEqual({ engine: 'docker' });
  expect(await inheritedEngine(home, 'imported', {})).toEqual({});
  expect(await inheritedEngine(home, 'mine', {})).toEqual({
    engine: 'kubernetes',
    kubeContext: 'work',
    namespace: 'team',
  });
  expect(await inheritedEngine(home, 'mine', { engine: 'docker' })).toEqual({ engine: 'docker' });
});

it("keeps a context's name as text in the command that removes a pod", () => {
  expect(removalCommand({ cluster: { context: "Al's $x", namespace: 'n' } }, 'p')).toBe(
    `kubectl --context 'Al'\\''s $x' --namespace n delete job p`,
  );
});
