import { addAbortListener } from 'node:events';
import type { V1Pod } from '@kubernetes/client-node';
import type { OnDelay } from '../backend';
import { PYTHON } from '../programs';
import type { Workload } from './manifests';
import { nameOf, type Pods, type Waiting } from './pods';

export const WITNESS_PORT = 8080;
const LISTEN = `
import socket
both = socket.has_dualstack_ipv6()
family = socket.AF_INET6 if both else socket.AF_INET
server = socket.create_server(('', ${WITNESS_PORT}), family=family, dualstack_ipv6=both, backlog=512)
while True:
    server.accept()[0].close()
`;

/** It uses the desktop's image, which is the one that the cluster is sure to have. */
export function witnessWorkload(image: string): Workload {
  const resources = {
    requests: { cpu: '10m', memory: '32Mi', 'ephemeral-storage': '10M' },
    limits: { cpu: '1', memory: '512Mi', 'ephemeral-storage': '1G' },
  };
  return { labels: {}, container: { image, command: [...PYTHON, LISTEN], resources } };
}

interface Shared {
  pod: Promise<V1Pod>;
  users: Set<Waiting>;
  stop: AbortController;
}

/** Pods that listen, for others to try to reach. Desktops that start together share one. */
export class Witnesses {
  readonly #byImage = new Map<string, Shared>();

  constructor(private readonly pods: Pods) {}

  /** The last to finish removes the witness. */
  async use<Result>(
    image: string,
    waiting: Waiting,
    work: (witness: V1Pod) => Promise<Result>,
  ): Promise<Result> {
    const shared = this.#byImage.get(image) ?? this.#start(image);
    const user = { ...waiting };
    const { signal } = user;
    shared.users.add(user);
    let listening: Disposable | undefined;
    let release: (() => void) | undefined;
    const stopped = new Promise<never>((_, reject) => {
      listening = signal && addAbortListener(signal, () => reject(signal.reason));
    });
    try {
      const witness = await Promise.race([shared.pod, stopped]);
      release = this.pods.hold(nameOf(witness));
      return await work(witness);
    } catch (error) {
      // It may be the witness that failed, so those who come later get a new one.
      this.#retire(image, shared);
      throw error;
    } finally {
      listening?.[Symbol.dispose]();
      release?.();
      shared.users.delete(user);
      if (shared.users.size === 0) {
        this.#retire(image, shared);
        shared.stop.abort();
        // Nobody waits for this, since a desktop that is ready must be handed over even after a Stop.
        shared.pod.then((pod) => this.pods.undo(nameOf(pod))).catch(() => {});
      }
    }
  }

  #retire(image: string, shared: Shared): void {
    if (this.#byImage.get(image) === shared) this.#byImage.delete(image);
  }

  #start(image: string): Shared {
    const users = new Set<Waiting>();
    const stop = new AbortController();
    const onDelay: OnDelay = (what) => {
      for (const user of users) user.onDelay?.(what);
    };
    const shared = {
      pod: this.pods.start(witnessWorkload(image), { signal: stop.signal, onDelay }),
      users,
      stop,
    };
    this.#byImage.set(image, shared);
    return shared;
  }
}
