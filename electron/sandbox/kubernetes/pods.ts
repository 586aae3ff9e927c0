import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import type { Duplex } from 'node:stream';
import { BatchV1Api, CoreV1Api, NetworkingV1Api, type V1Pod } from '@kubernetes/client-node';
import type { OnDelay } from '../backend';
import { type Api, ifGone } from './api';
import { openExec } from './exec';
import { LABEL, POD_SECONDS, podManifest, timerManifest, type Workload } from './manifests';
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
}

export interface Waiting {
  signal?: AbortSignal;
  onDelay?: OnDelay;
}

export function nameOf(pod: V1Pod): string {
  return pod.metadata?.name ?? '';
}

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
    const { api, namespace, owner, limits } = this;
    const name = `afterimage-${randomBytes(6).toString('hex')}`;
    waiting.onDelay?.(STARTING);
    const release = this.hold(name);
    try {
      // These take no signal: the server might make the object after it had been looked for and not found.
      const body = timerManifest(name, owner, limits.leaseSeconds, workload);
      const timer = await api.call(BatchV1Api, (batch) => batch.createNamespacedJob({ namespace, body }));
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

  /** Sets a pod's timer to a lease from now, or for a kept one to the end of its life. */
  async renew(pod: V1Pod, signal?: AbortSignal): Promise<void> {
    const { api, namespace, limits } = this;
    const { creationTimestamp = 0, labels } = pod.metadata ?? {};
    const ageSeconds = Math.ceil((api.now - new Date(creationTimestamp).getTime()) / 1000);
    const value = labels?.[LABEL.kept] ? POD_SECONDS : ageSeconds + limits.leaseSeconds;
    const body = [{ op: 'replace', path: '/spec/activeDeadlineSeconds', value }];
    await api.call(
      BatchV1Api,
      (batch) => batch.patchNamespacedJob({ namespace, name: nameOf(pod), body }),
      signal,
    );
  }

  /** The policy goes only after the pod, so that a pod never gets its network back. */
  async remove(name: string, signal?: AbortSignal): Promise<void> {
    const { api } = this;
    const object = { namespace: this.namespace, name, propagationPolicy: 'Background' };
    const found = await api.call(CoreV1Api, (core) => core.deleteNamespacedPod(object), signal).catch(ifGone);
    await api.call(BatchV1Api, (batch) => batch.deleteNamespacedJob(object), signal).catch(ifGone);
    if (!found || (await this.until(name, (pod) => !pod, GOING_MS, signal))) return;
    await api
      .call(NetworkingV1Api, (network) => network.deleteNamespacedNetworkPolicy(object), signal)
      .catch(ifGone);
  }

  /** Removes a pod that will not be used. If that fails too, its timer does it. */
  undo(name: string): Promise<void> {
    return this.remove(name, AbortSignal.timeout(UNDO_MS)).catch(() => {});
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
