import { addAbortSignal } from 'node:stream';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  NetworkingV1Api,
  type V1LabelSelector,
  type V1NetworkPolicy,
  type V1Pod,
} from '@kubernetes/client-node';
import { z } from 'zod';
import { parseJson } from '../../store/json';
import { EngineTrouble } from '../errors';
import { PYTHON } from '../programs';
import { imageOf, nameOf, type Pods, type Waiting } from './pods';
import { isRunning, lossOf } from './status';
import { WITNESS_PORT, witnessWorkload } from './witness';

/** How long a new listener, or a new policy, may take to have its effect. */
const SETTLING_MS = 10_000;
const PROBE_EVERY_MS = 1000;
const KUBELET_PORT = 10250;
const WAYS_OUT =
  'Use a cluster and namespace where a NetworkPolicy cuts a pod off, or turn the network on (--network on).';

/**
 * Prints which targets let it connect: the witness and, given its node, that and the API server too. It fails
 * on an error that is not the network's doing, such as having no port left to connect from.
 */
const PROBE = `
import errno, json, os, socket, sys
from concurrent.futures import ThreadPoolExecutor
targets = {'witness': (sys.argv[1], ${WITNESS_PORT})}
if sys.argv[2:]:
    targets['node'] = (sys.argv[2], ${KUBELET_PORT})
    targets['api'] = (os.environ['KUBERNETES_SERVICE_HOST'], os.environ['KUBERNETES_SERVICE_PORT'])
def connects(name):
    try:
        socket.create_connection(targets[name], 2).close()
        return True
    except (socket.timeout, ConnectionError, PermissionError):
        return False
    except OSError as error:
        if error.errno not in (errno.EHOSTUNREACH, errno.ENETUNREACH):
            raise
        return False
print(json.dumps([name for name, yes in zip(targets, ThreadPoolExecutor(3).map(connects, targets)) if yes]))
`;
const TARGETS = { witness: 'another pod', node: 'its node', api: 'the API server' } as const;
const Reached = z.array(z.enum(['witness', 'node', 'api']));
type Reached = z.infer<typeof Reached>;

function selects(
  { matchLabels = {}, matchExpressions = [] }: V1LabelSelector,
  labels: Record<string, string>,
): boolean {
  return (
    Object.entries(matchLabels).every(([key, value]) => labels[key] === value) &&
    matchExpressions.every(({ key, operator, values }) => {
      const value = labels[key];
      const matches = value !== undefined && (values?.includes(value) ?? true);
      return operator === 'In' || operator === 'Exists' ? matches : !matches;
    })
  );
}

/** Policies add up, so one that allows anything opens a way that no probe might think to try. */
export function allowsTraffic({ spec }: V1NetworkPolicy, pod: V1Pod): boolean {
  const { podSelector = {}, policyTypes = [], ingress = [], egress = [] } = spec ?? {};
  const allows =
    (policyTypes.includes('Ingress') && ingress.length > 0) ||
    (policyTypes.includes('Egress') && egress.length > 0);
  return allows && selects(podSelector, pod.metadata?.labels ?? {});
}

/**
 * Cuts a pod off the network, and proves it. Many clusters accept a NetworkPolicy and ignore it. A failed
 * connection alone proves nothing, so the target is a witness: a pod that is shown to be within reach.
 */
export class Isolation {
  constructor(
    private readonly pods: Pods,
    private readonly witness: V1Pod,
    private readonly waiting: Waiting,
  ) {}

  /** For a new pod, which must itself reach the witness before it has its policy. */
  async establish(pod: V1Pod): Promise<void> {
    await this.#expectWitness(pod);
    await this.pods.addPolicy(pod, this.waiting.signal);
    await this.#expectNothing(pod);
  }

  /** For a pod that has been used. Its policy is never lifted, so another pod shows that the witness is in reach. */
  async confirm(pod: V1Pod): Promise<void> {
    const control = await this.pods.start(witnessWorkload(imageOf(pod)), this.waiting);
    await this.#expectWitness(control).finally(() => this.pods.undo(nameOf(control)));
    await this.#expectNothing(pod);
  }

  async #expectWitness(from: V1Pod): Promise<void> {
    const isReached = (reached: Reached): boolean => reached.includes('witness');
    if (isReached(await this.#probeUntil(from, isReached))) return;
    await this.#expectWitnessAlive();
    throw new EngineTrouble(
      'give_up',
      `"Network off" cannot be proved here: pods cannot reach each other even without our NetworkPolicy, so a failed connection would show nothing. ${WAYS_OUT}`,
    );
  }

  async #expectNothing(pod: V1Pod): Promise<void> {
    const { api, namespace } = this.pods;
    const { items } = await api.call(
      NetworkingV1Api,
      (network) => network.listNamespacedNetworkPolicy({ namespace }),
      this.waiting.signal,
    );
    const opening = items.find((policy) => allowsTraffic(policy, pod));
    if (opening)
      throw new EngineTrouble(
        'give_up',
        `The network cannot be turned off: the NetworkPolicy ${opening.metadata?.name} in ${namespace} allows traffic for this pod. ${WAYS_OUT}`,
      );
    const node = pod.status?.hostIP;
    const settled = await this.#probeUntil(pod, ({ length }) => length === 0, node);
    // Of many tries, one may fail by chance. So the verdict is that of one more.
    const reached = settled.length > 0 ? settled : await this.#probe(pod, node);
    if (reached.length > 0) {
      const targets = reached.map((target) => TARGETS[target]).join(' and ');
      throw new EngineTrouble(
        'give_up',
        `The network cannot be turned off: this cluster does not enforce the NetworkPolicy, and the pod still reaches ${targets}. ${WAYS_OUT}`,
      );
    }
    await this.#expectWitnessAlive();
  }

  /** Asks the witness itself, because a pod's status is some seconds behind. */
  async #expectWitnessAlive(): Promise<void> {
    const reached = await this.#probe(this.witness).catch((): Reached => []);
    this.waiting.signal?.throwIfAborted();
    if (!reached.includes('witness'))
      throw new EngineTrouble(
        'retry',
        'The pod that tests the network stopped before the test was done. Try again.',
      );
  }

  async #probeUntil(from: V1Pod, isExpected: (reached: Reached) => boolean, node?: string): Promise<Reached> {
    const endAt = performance.now() + SETTLING_MS;
    for (;;) {
      const reached = await this.#probe(from, node);
      if (isExpected(reached) || performance.now() > endAt) return reached;
      await sleep(PROBE_EVERY_MS, undefined, { signal: this.waiting.signal });
    }
  }

  async #probe(from: V1Pod, node?: string): Promise<Reached> {
    const { signal, onDelay } = this.waiting;
    const witness = this.witness.status?.podIP;
    if (!isRunning(from) || !witness) throw lossOf(from);
    onDelay?.('proof that the network is off');
    const stream = await this.pods.exec(
      nameOf(from),
      [...PYTHON, PROBE, witness, ...(node ? [node] : [])],
      signal,
    );
    return Reached.parse(parseJson(await text(signal ? addAbortSignal(signal, stream) : stream)));
  }
}
