import { EventEmitter } from 'node:events';
import { Agent } from 'node:http';
import { type KubeConfig, type V1Pod, Watch } from '@kubernetes/client-node';
import type { Target } from './kubeconfig';

/** One watch on all of our pods, which is open only while someone waits for one of them. */
export class PodWatch {
  readonly #changes = new EventEmitter<Record<string, [V1Pod | undefined]>>();
  /** Set while the watch is open. */
  #close?: () => void;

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
      this.#close?.();
      this.#close = undefined;
    };
  }

  /** Opens the watch, unless it is open. A server ends each after a while. */
  reopen(): void {
    if (this.#close) return;
    const { config, namespace } = this.target;
    const onEvent = (type: string, pod: V1Pod): void =>
      void this.#changes.emit(pod.metadata?.name ?? '', type === 'DELETED' ? undefined : pod);
    const onEnd = (): undefined => {
      if (this.#close === close) this.#close = undefined;
    };
    // The client hands over its way to abort only with the server's headers. Until then, its agent has the socket.
    const options = config.applyToFetchOptions({});
    const withOptions: KubeConfig = Object.create(config, { applyToFetchOptions: { value: () => options } });
    const opened = new Watch(withOptions)
      .watch(`/api/v1/namespaces/${namespace}/pods`, { labelSelector: this.labelSelector }, onEvent, onEnd)
      .catch(onEnd);
    const close = (): void => {
      void opened.then((watch) => watch?.abort());
      void options.then(({ agent }) => agent instanceof Agent && agent.destroy(), onEnd);
    };
    this.#close = close;
  }
}
