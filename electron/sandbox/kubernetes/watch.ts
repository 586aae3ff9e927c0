import { EventEmitter } from 'node:events';
import { type V1Pod, Watch } from '@kubernetes/client-node';
import type { Target } from './kubeconfig';

/** One watch on all of our pods, which is open only while someone waits for one of them. */
export class PodWatch {
  readonly #changes = new EventEmitter<Record<string, [V1Pod | undefined]>>();
  #open?: Promise<AbortController | undefined>;

  constructor(
    private readonly target: Target,
    private readonly labelSelector: string,
  ) {}

  /** Hears a pod's states, and undefined when it has gone. Returns what stops that. A watch may miss some. */
  listen(name: string, listener: (pod: V1Pod | undefined) => void): () => void {
    this.#changes.on(name, listener);
    this.reopen();
    return () => {
      this.#changes.off(name, listener);
      if (this.#changes.eventNames().length > 0) return;
      void this.#open?.then((watch) => watch?.abort());
      this.#open = undefined;
    };
  }

  /** Opens the watch, unless it is open. A server ends each after a while. */
  reopen(): void {
    if (this.#open) return;
    const { config, namespace } = this.target;
    const onEvent = (type: string, pod: V1Pod): void =>
      void this.#changes.emit(pod.metadata?.name ?? '', type === 'DELETED' ? undefined : pod);
    const onEnd = (): undefined => {
      if (this.#open === open) this.#open = undefined;
    };
    const open: Promise<AbortController | undefined> = new Watch(config)
      .watch(`/api/v1/namespaces/${namespace}/pods`, { labelSelector: this.labelSelector }, onEvent, onEnd)
      .catch(onEnd);
    this.#open = open;
  }
}
