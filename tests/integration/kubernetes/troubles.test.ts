import { setTimeout as sleep } from 'node:timers/promises';
import { expect, vi, it as vitestIt } from 'vitest';
import { NO_REQUIREMENTS } from '#shared/desktop/image-check';
import { runCheck } from '../../../electron/sandbox/image/check';
import { connectKubernetes } from '../../../electron/sandbox/kubernetes/backend';
import { requires } from '../../support/requires';
import { createNamespace, desktop, IMAGE, type Namespace } from './cluster';

const describeCluster = await requires('cluster');
/** Each test has a namespace of its own, and mostly waits. */
const it = vitestIt.concurrent;

const trouble = (remedy, pattern: RegExp) => ({ remedy, message: expect.stringMatching(pattern) });
const eventually = (condition) => vi.waitUntil(condition, { timeout: 60_000, interval: 1000 });
const isEmpty = (namespace: Namespace) => async () => (await namespace.objects()) === '';
const object = (apiVersion, kind, spec) => ({ apiVersion, kind, metadata: { name: 'given' }, spec });

describeCluster('trouble on a cluster', () => {
  it('refuses "network off" where the policy is ignored, and still checks an image there', async () => {
    const namespace = await createNamespace();
    const backend = await namespace.connect();
    await expect(backend.create(desktop({ network: false }))).rejects.toMatchObject(
      trouble('give_up', /does not enforce the NetworkPolicy, and the pod still reaches another pod/),
    );
    expect(await runCheck(backend, IMAGE, NO_REQUIREMENTS)).toMatchObject({ passed: true });
    await eventually(isEmpty(namespace));
  });

  it('takes no failed connection as proof when the witness was never in reach', async ({
    onTestFinished,
  }) => {
    const namespace = await createNamespace();
    const backend = await namespace.connect();
    onTestFinished(namespace.dropTraffic('pods'));
    await expect(backend.create(desktop({ network: false }))).rejects.toMatchObject(
      trouble('give_up', /cannot be proved here/),
    );
  });

  it('proves it again on waking, and refuses once a policy allows traffic or none holds', async ({
    onTestFinished,
  }) => {
    const namespace = await createNamespace();
    const stopEnforcing = namespace.dropTraffic('networkpolicies');
    onTestFinished(stopEnforcing);
    const backend = await namespace.connect();
    const id = await backend.create(desktop({ network: false }));
    onTestFinished(() => backend.remove(id));

    await namespace.apply(object('networking.k8s.io/v1', 'NetworkPolicy', { podSelector: {}, egress: [{}] }));
    await expect(backend.wake(id)).rejects.toThrow('the NetworkPolicy given in');
    await namespace.kubectl('delete networkpolicy given');
    await stopEnforcing();
    await expect(backend.wake(id)).rejects.toThrow('still reaches another pod and its node');
  });

  it('has the cluster delete all of a pod once its client is silent, and its policy last', async () => {
    const namespace = await createNamespace();
    const backend = await namespace.connect({ leaseSeconds: 15, stoppingSeconds: 15 });
    // An image check's pod has a policy too, and needs no proof.
    const id = await backend.create(desktop({ network: false, session: 'check' }));
    const stream = await backend.exec(id, ['cat']);
    await sleep(20_000);
    expect(await backend.list()).toMatchObject([{ id, running: true }]);
    expect((await namespace.objects()).split('\n')).toHaveLength(4);
    stream.destroy();
    await eventually(async () => !(await namespace.objects()).includes('pod/'));
    expect(await namespace.objects()).toContain('networkpolicy');
    await eventually(isEmpty(namespace));
    expect(await backend.explainLoss(id)).toMatchObject(trouble('retry', /with no word from Afterimage/));
  });

  it('says why a pod is Pending, and gives up on it at the limit or at a Stop', async () => {
    const namespace = await createNamespace();
    await namespace.apply(
      object('v1', 'LimitRange', { limits: [{ type: 'Container', default: { 'example.com/absent': 1 } }] }),
    );
    const backend = await namespace.connect({ pendingSeconds: 5 });
    await expect(backend.create(desktop())).rejects.toMatchObject(
      trouble('wait', /stayed Pending, because the cluster has no room.*Insufficient example.com\/absent/),
    );
    const stop = new AbortController();
    const onDelay = (what) => what.startsWith('room in the cluster') && stop.abort();
    await expect(backend.create(desktop(), stop.signal, onDelay)).rejects.toThrow('aborted');
    expect(await namespace.objects()).toBe('');
  });

  it('names a quota, an image that cannot be pulled, and each right that is missing', async () => {
    const namespace = await createNamespace();
    const backend = await namespace.connect();
    await expect(backend.create(desktop({ image: 'localhost/absent:1' }))).rejects.toMatchObject(
      trouble('give_up', /no image named localhost\/absent:1, and cannot pull it/),
    );
    await namespace.apply(object('v1', 'ResourceQuota', { hard: { pods: 0 } }));
    await namespace.kubectl('wait quota/given --for jsonpath={.status.hard.pods}=0');
    await expect(backend.create(desktop())).rejects.toMatchObject(
      trouble('give_up', /too small for even one desktop.*limited: pods=0/),
    );
    expect(await namespace.objects()).toBe('');
    await namespace.apply(object('v1', 'ResourceQuota', { hard: { pods: 1 } }));
    await namespace.kubectl('wait quota/given --for jsonpath={.status.hard.pods}=1');
    await backend.create(desktop());
    await expect(backend.create(desktop())).rejects.toMatchObject(
      trouble('wait', /is over its quota.*limited: pods=1/),
    );

    await namespace.kubectl('patch role afterimage --type json -p [{"op":"remove","path":"/rules/1"}]');
    await expect(backend.exec('any', ['true'])).rejects.toMatchObject(
      trouble('give_up', /You may not get pods\/exec in the namespace/),
    );
    await expect(
      connectKubernetes({ owner: 'other', namespace: namespace.name, env: namespace.env }),
    ).rejects.toMatchObject(
      trouble('give_up', /you may not get pods\/exec, create pods\/exec\. Ask for the Role/),
    );
  });
});
