import { randomUUID } from 'node:crypto';
import type { Duplex } from 'node:stream';
import { CoreV1Api, type V1Pod } from '@kubernetes/client-node';
import {
  type Backend,
  CHECK_SESSION,
  type ClusterPlace,
  type DesktopOptions,
  type DesktopState,
  type EngineInfo,
  type Exit,
  type ListedDesktop,
  type OnDelay,
  POD_LEASE_MINUTES,
} from '../backend';
import type { SandboxError } from '../errors';
import { Api } from './api';
import { Isolation } from './isolation';
import { findTarget } from './kubeconfig';
import { desktopWorkload, LABEL } from './manifests';
import { imageOf, isNetworkOff, nameOf, type PodLimits, Pods } from './pods';
import { exitOf, isRunning, lossOf } from './status';
import { Witnesses } from './witness';

const LIMITS: PodLimits = {
  leaseSeconds: POD_LEASE_MINUTES * 60,
  // Enough for an autoscaler to add a node, and for that to fetch the image.
  pendingSeconds: 10 * 60,
  stoppingSeconds: 5 * 60,
};
/** How long the server's version and our rights are taken as known. */
const GREETING_MS = 30_000;
/** A pod's status follows the end of its programs by a second or two. */
const STATUS_LAG_MS = 4000;
/** A tag may name another image at any time, so what is known of it lasts no longer than the process. */
const PROCESS_ID = randomUUID();

export interface KubernetesOptions extends Partial<ClusterPlace> {
  /** Labels the pods that we make, since a namespace may serve many data folders and machines. */
  owner: string;
  env?: NodeJS.ProcessEnv;
  limits?: Partial<PodLimits>;
}

/** What all sessions on a cluster share, so that hundreds of them make one watch and one queue of calls. */
interface Connection {
  pods: Pods;
  witnesses: Witnesses;
  greeting?: Promise<string>;
}

const CONNECTIONS = new Map<string, Connection>();

function greet(connection: Connection): Promise<string> {
  const forget = (): void => {
    connection.greeting = undefined;
  };
  if (!connection.greeting) {
    connection.greeting = connection.pods.api.greet();
    connection.greeting.then(() => setTimeout(forget, GREETING_MS).unref(), forget);
  }
  return connection.greeting;
}

/** The only way into this folder. */
export async function connectKubernetes({
  owner,
  env = process.env,
  limits,
  ...place
}: KubernetesOptions): Promise<Backend> {
  const target = findTarget(place, env);
  const { config, context, namespace } = target;
  const key = JSON.stringify([
    config.getCurrentCluster(),
    config.getCurrentUser(),
    context,
    namespace,
    owner,
    limits,
  ]);
  let connection = CONNECTIONS.get(key);
  if (!connection) {
    const pods = new Pods(new Api(target), owner, { ...LIMITS, ...limits });
    connection = { pods, witnesses: new Witnesses(pods) };
    CONNECTIONS.set(key, connection);
  }
  return new KubernetesBackend(connection, await greet(connection));
}

/** Each desktop is a pod. */
class KubernetesBackend implements Backend {
  readonly name = 'Kubernetes';
  readonly info: EngineInfo;
  readonly cluster: ClusterPlace;
  readonly #pods: Pods;
  readonly #witnesses: Witnesses;

  constructor({ pods, witnesses }: Connection, version: string) {
    const { server, source, context, namespace } = pods.api.target;
    this.info = {
      product: this.name,
      version,
      address: server,
      source: `${source} (context ${context}, namespace ${namespace})`,
    };
    this.cluster = { context, namespace };
    this.#pods = pods;
    this.#witnesses = witnesses;
  }

  async create(options: DesktopOptions, signal?: AbortSignal, onDelay?: OnDelay): Promise<string> {
    const pods = this.#pods;
    const waiting = { signal, onDelay };
    const start = async (cutOff?: (pod: V1Pod) => Promise<void>): Promise<string> => {
      const pod = await pods.start(desktopWorkload(options), waiting);
      try {
        await cutOff?.(pod);
        signal?.throwIfAborted();
        return nameOf(pod);
      } catch (error) {
        await pods.undo(nameOf(pod));
        throw error;
      }
    };
    if (options.network) return start();
    // No model acts in an image check, and it must pass on a cluster that is only good for sessions with a network.
    if (options.session === CHECK_SESSION) return start((pod) => pods.addPolicy(pod, signal));
    // The witness comes first, or desktops could take all the room that it needs.
    return this.#witnesses.use(options.image, waiting, (witness) =>
      start((pod) => new Isolation(pods, witness, waiting).establish(pod)),
    );
  }

  exec(id: string, command: string[], signal?: AbortSignal): Promise<Duplex> {
    return this.#pods.exec(id, command, signal);
  }

  async list(session?: string, signal?: AbortSignal): Promise<ListedDesktop[]> {
    const { api, namespace, owner } = this.#pods;
    const labelSelector = session ? `${LABEL.session}=${session}` : LABEL.session;
    const { items } = await api.call(
      CoreV1Api,
      (core) => core.listNamespacedPod({ namespace, labelSelector }),
      signal,
    );
    return items
      .filter(({ metadata }) => !metadata?.deletionTimestamp)
      .map((pod) => {
        const { labels = {}, creationTimestamp } = pod.metadata ?? {};
        return {
          id: nameOf(pod),
          session: labels[LABEL.session] ?? '',
          ours: labels[LABEL.owner] === owner,
          kept: LABEL.kept in labels,
          running: isRunning(pod),
          createdAt: creationTimestamp?.getTime() ?? 0,
        };
      });
  }

  keep(id: string, signal?: AbortSignal): Promise<void> {
    return this.#pods.keep(id, signal);
  }

  stop(id: string, signal?: AbortSignal): Promise<void> {
    return this.remove(id, signal);
  }

  async wake(id: string, signal?: AbortSignal, onDelay?: OnDelay): Promise<DesktopState> {
    const pods = this.#pods;
    const pod = await pods.read(id, signal);
    if (!pod || !isRunning(pod)) throw lossOf(pod);
    if (isNetworkOff(pod)) {
      const waiting = { signal, onDelay };
      await this.#witnesses.use(imageOf(pod), waiting, (witness) =>
        new Isolation(pods, witness, waiting).confirm(pod),
      );
    }
    await pods.renew(pod, signal);
    return 'running';
  }

  remove(id: string, signal?: AbortSignal): Promise<void> {
    return this.#pods.remove(id, signal);
  }

  async waitForExit(name: string, timeoutMs: number): Promise<Exit | undefined> {
    const { api, namespace } = this.#pods;
    const exit = exitOf(await this.#pods.until(name, (pod) => !isRunning(pod), timeoutMs));
    if (!exit) return undefined;
    const log = await api
      .call(CoreV1Api, (core) => core.readNamespacedPodLog({ namespace, name, tailLines: 1 }))
      .catch(() => '');
    return { code: exit.exitCode, lastLine: String(log).trim() };
  }

  async explainLoss(id: string): Promise<SandboxError> {
    const signal = AbortSignal.timeout(2 * STATUS_LAG_MS);
    return lossOf(await this.#pods.until(id, (pod) => !isRunning(pod), STATUS_LAG_MS, signal));
  }

  async findImage(name: string): Promise<string> {
    return name.includes('@sha256:') ? name : `${name} ${this.info.address} ${PROCESS_ID}`;
  }
}
