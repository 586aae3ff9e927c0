import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { ByteReader } from '../../../electron/sandbox/rfb/streams';
import { backendContract } from '../../support/backend-contract';
import { requires } from '../../support/requires';
import { createNamespace, desktop, IMAGE, type Namespace } from './cluster';

const describeCluster = await requires('cluster');

describeCluster('the Kubernetes Backend', () => {
  let namespace: Namespace;
  beforeAll(async () => {
    namespace = await createNamespace();
    return namespace.dropTraffic('networkpolicies');
  });

  describe('keeps the contract', () => backendContract(() => namespace.connect(), { image: IMAGE }));

  it('confines a pod, and holds back a program whose reader is behind', async () => {
    const backend = await namespace.connect();
    const id = await backend.create(desktop({ env: { GREETING: 'hello' } }));
    onTestFinished(() => backend.remove(id));
    const sh = async (script) => text(await backend.exec(id, ['sh', '-c', script]));

    expect(await sh('id -u; grep -E "^(CapBnd|NoNewPrivs|Seccomp):" /proc/self/status')).toBe(
      '1000\nCapBnd:\t0000000000000000\nNoNewPrivs:\t1\nSeccomp:\t2\n',
    );
    expect(await sh('df -m --output=size /dev/shm | tail -1; echo $GREETING; exit 3')).toMatch(
      /^ *512\nhello\n$/,
    );
    await expect(sh('ls /var/run/secrets')).rejects.toThrow('No such file');
    await expect(text(await backend.exec(id, ['no-such-program']))).rejects.toThrow('not found');
    const { spec } = JSON.parse(await namespace.kubectl(`get pod ${id} -o json`));
    expect(spec).toMatchObject({
      enableServiceLinks: false,
      activeDeadlineSeconds: 604_800,
      containers: [
        { resources: { requests: { memory: '1Gi' }, limits: { memory: '3Gi', 'ephemeral-storage': '10G' } } },
      ],
    });

    const flood = await backend.exec(id, ['sh', '-c', 'head -c 100M /dev/zero; touch /tmp/done']);
    await new ByteReader(flood).read(1);
    await sleep(2000);
    await expect(sh('ls /tmp/done')).rejects.toThrow('No such file');
    flood.destroy();
  });
});
