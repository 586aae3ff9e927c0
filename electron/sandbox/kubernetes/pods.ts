import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import type { Duplex } from 'node:stream';
import { BatchV1Api, CoreV1Api, NetworkingV1Api, type V1Job, type V1Pod } from '@kubernetes/client-node';
import type { OnDelay } from '../backend';
import { type Api, ifGone } from './api';
import { openExec } from './exec';
import { LABEL, POD_SECONDS, podManifest, policyManifest, timerManifest, type Workload } from './manifests';
import { delayOf, STARTING } from './status';
import { PodWatch } from './watch';

/** How often a pod that is waited for is read, in case the watch has missed a change. */
const READ_EVERY_MS = 15_000;
/** A lease outlasts this many renewals, so most of them may fail. */
const RENEWALS_A_LEASE = 12;
const UNDO_MS = 15_000;
/** A pod on a node that has fallen silent is never seen to go. */
const GOING_MS = 10_000;

export interface PodLimits {
  /** How long a pod outlives the last word from its client. */
  leaseSeconds: number;
  /** How long a pod may be Pending. */
  pendingSeconds: number;
  /** How long a policy outlasts its pod's lease, for the pod to stop in. */
  stoppingSeconds: number;
}

export interface Waiting {
  signal?: AbortSignal;
  onDelay?: OnDelay;
}

export function nameOf(pod: V1Pod): string {
  return pod.metadata?.name ?? '';
}

export function imageOf(pod: V1Pod): string {
  return pod.spec?.containers[0]?.image ?? '';
}

export function isNetworkOff(pod: V1Pod): boolean {
  return pod.metadata?.labels?.[LABEL.network] === 'off';
}

const policyTimerOf = (pod: string): string => `${pod}-policy`;

/** One data folder's pods in one namespace, each with the timer that ends it. */
export class Pods {
  readonly namespace: string;
  readonly #watch: PodWatch;
  readonly #held = new Map<string, { holders: number; renewals: NodeJS.Timeout }>();

  constructor(
    readonly api: Api,
    readonly owner: string,
    private readonly limits: PodLimits,
  ) {
    this.namespace = api.target.namespace;
    this.#watch = new PodWatch(api.target, `${LABEL.owner}=${owner}`);
  }

  /** Resolves once the pod's command has started. A failure leaves nothing behind. */
  async start(workload: Workload, waiting: Waiting): Promise<V1Pod> {
    const { api, namespace, limits } = this;
    const name = `afterimage-${randomBytes(6).toString('hex')}`;
    waiting.onDelay?.(STARTING);
    const release = this.hold(name);
    try {
      // These take no signal: the server might make the object after it had been looked for and not found.
      const timer = await this.#addTimer(name, limits.leaseSeconds, workload);
      await api.call(CoreV1Api, (core) =>
        core.createNamespacedPod({ namespace, body: podManifest(timer, workload) }),
      );
      return await this.#untilStarted(name, workload.container.image, waiting);
    } catch (error) {
      await this.undo(name);
      throw error;
    } finally {
      release();
    }
  }

  /** Gives a pod the policy that allows it nothing. */
  async addPolicy(pod: V1Pod, signal?: AbortSignal): Promise<void> {
    const { api, namespace, limits } = this;
    const timer = await this.#addTimer(
      policyTimerOf(nameOf(pod)),
      limits.leaseSeconds + limits.stoppingSeconds,
      {
        labels: {},
        container: { image: imageOf(pod) },
      },
    );
    const body = policyManifest(pod, timer);
    await api.call(
      NetworkingV1Api,
      (network) => network.createNamespacedNetworkPolicy({ namespace, body }),
      signal,
    );
  }

  read(name: string, signal?: AbortSignal): Promise<V1Pod | undefined> {
    const { api, namespace } = this;
    return api.call(CoreV1Api, (core) => core.readNamespacedPod({ namespace, name }), signal).catch(ifGone);
  }

  /** The pod once `isDone`, or as it is when the time is up. Undefined if it has gone. */
  async until(
    name: string,
    isDone: (pod: V1Pod | undefined) => boolean,
    timeoutMs: number,
    signal?: AbortSignal,
  ): Promise<V1Pod | undefined> {
    const endAt = performance.now() + timeoutMs;
    const news = new EventTarget();
    const heard: (V1Pod | undefined)[] = [];
    const stopListening = this.#watch.listen(name, (pod) => {
      heard.push(pod);
      news.dispatchEvent(new Event('change'));
    });
    try {
      for (;;) {
        const pod = heard.length > 0 ? heard.shift() : await this.read(name, signal);
        const leftMs = Math.ceil(endAt - performance.now());
        if (isDone(pod) || leftMs <= 0) return pod;
        if (heard.length > 0) continue;
        this.#watch.reopen();
        const due = setTimeout(
          () => news.dispatchEvent(new Event('change')),
          Math.min(leftMs, READ_EVERY_MS),
        );
        await once(news, 'change', { signal }).finally(() => clearTimeout(due));
      }
    } finally {
      stopListening();
    }
  }

  /** The pod's lease is renewed for as long as the stream is open. */
  async exec(name: string, command: string[], signal?: AbortSignal): Promise<Duplex> {
    const stream = await openExec(this.api.target, name, command, signal);
    return stream.once('close', this.hold(name));
  }

  /** Renews a pod's lease from time to time. Returns what stops that. */
  hold(name: string): () => void {
    const everyMs = (this.limits.leaseSeconds * 1000) / RENEWALS_A_LEASE;
    const renew = (): Promise<void> =>
      this.read(name)
        .then((pod) => pod && this.renew(pod))
        .catch(() => {});
    const held = this.#held.get(name) ?? { holders: 0, renewals: setInterval(renew, everyMs).unref() };
    this.#held.set(name, held);
    held.holders++;
    return () => {
      if (--held.holders > 0) return;
      clearInterval(held.renewals);
      this.#held.delete(name);
    };
  }

  /** Sets a pod's timer to a lease from now. A kept pod's needs no renewing. */
  async renew(pod: V1Pod, signal?: AbortSignal): Promise<void> {
    const { leaseSeconds, stoppingSeconds } = this.limits;
    const { name = '', creationTimestamp = 0, labels } = pod.metadata ?? {};
    if (labels?.[LABEL.kept]) return;
    const seconds = Math.ceil((this.api.now - new Date(creationTimestamp).getTime()) / 1000) + leaseSeconds;
    // The policy's comes first, so that it is the later of the two even if a call fails.
    if (isNetworkOff(pod))
      await this.#setTimer(policyTimerOf(name), seconds + stoppingSeconds, signal).catch(ifGone);
    await this.#setTimer(name, seconds, signal);
  }

  /** Lets a pod run to its own deadline. It stops there before its timer expires, so its policy needs none. */
  async keep(name: string, signal?: AbortSignal): Promise<void> {
    const { api, namespace, limits } = this;
    const body = [{ op: 'add', path: `/metadata/labels/${LABEL.kept}`, value: 'true' }];
    await api.call(CoreV1Api, (core) => core.patchNamespacedPod({ namespace, name, body }), signal);
    await this.#setTimer(name, POD_SECONDS + limits.leaseSeconds, signal);
    await this.#removeTimer(policyTimerOf(name), signal);
  }

  /** The policy goes only after the pod, so that a pod never gets its network back. */
  async remove(name: string, signal?: AbortSignal): Promise<void> {
    const { api } = this;
    const object = { namespace: this.namespace, name, propagationPolicy: 'Background' };
    const found = await api.call(CoreV1Api, (core) => core.deleteNamespacedPod(object), signal).catch(ifGone);
    await this.#removeTimer(name, signal);
    const lingering = found && (await this.until(name, (pod) => !pod, GOING_MS, signal));
    if (found && !isNetworkOff(found)) return;
    await this.#removeTimer(policyTimerOf(name), signal);
    if (lingering) return;
    await api
      .call(NetworkingV1Api, (network) => network.deleteNamespacedNetworkPolicy(object), signal)
      .catch(ifGone);
  }

  /** Removes a pod that will not be used. If that fails too, its timer does it. */
  undo(name: string): Promise<void> {
    return this.remove(name, AbortSignal.timeout(UNDO_MS)).catch(() => {});
  }

  #addTimer(name: string, seconds: number, workload: Workload): Promise<V1Job> {
    const { api, namespace, owner } = this;
    const body = timerManifest(name, owner, seconds, workload);
    return api.call(BatchV1Api, (batch) => batch.createNamespacedJob({ namespace, body }));
  }

  async #setTimer(name: string, seconds: number, signal?: AbortSignal): Promise<void> {
    const { api, namespace } = this;
    const body = [{ op: 'replace', path: '/spec/activeDeadlineSeconds', value: seconds }];
    await api.call(BatchV1Api, (batch) => batch.patchNamespacedJob({ namespace, name, body }), signal);
  }

  async #removeTimer(name: string, signal?: AbortSignal): Promise<void> {
    const object = { namespace: this.namespace, name, propagationPolicy: 'Background' };
    await this.api.call(BatchV1Api, (batch) => batch.deleteNamespacedJob(object), signal).catch(ifGone);
  }

  async #untilStarted(name: string, image: string, { signal, onDelay }: Waiting): Promise<V1Pod> {
    const hasStarted = (pod: V1Pod | undefined): boolean => {
      const delay = delayOf(pod, image);
      if (delay) onDelay?.(delay.what);
      return !delay;
    };
    const pod = await this.until(name, hasStarted, this.limits.pendingSeconds * 1000, signal);
    const delay = delayOf(pod, image);
    if (delay || !pod) throw delay?.trouble;
    return pod;
  }
}
