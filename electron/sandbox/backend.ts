import type { Duplex } from 'node:stream';
import { messageOf } from '#shared/errors';
import type { Size } from '#shared/geometry';
import type { SandboxError } from './errors';

/** Stands where a session's id would, on the desktop of an image check. */
export const CHECK_SESSION = 'check';

/** How long a pod outlives the last word from Afterimage, unless it is kept. */
export const POD_LEASE_MINUTES = 60;
/** No pod lives longer. */
export const POD_DAYS = 7;

/** Where a Backend's pods are. */
export interface ClusterPlace {
  /** A context of the kubeconfig. */
  context: string;
  namespace: string;
}

/** Hears what a slow call waits for, in words that follow "Waiting for". Each time starts its deadline afresh. */
export type OnDelay = (what: string) => void;

export interface DesktopOptions {
  image: string;
  size: Size;
  network: boolean;
  session: string;
  /** Variables for the image's command and for every `exec`. */
  env?: Record<string, string>;
}

/** A desktop that some copy of Afterimage has made. */
export interface ListedDesktop {
  id: string;
  session: string;
  /** Whether it was made from this data folder, on this machine. */
  ours: boolean;
  kept: boolean;
  running: boolean;
  createdAt: number;
}

export type DesktopState = 'running' | 'paused' | 'stopped';

/** How an image's command ended. */
export interface Exit {
  code: number;
  /** Empty if it printed nothing, or that cannot be read. */
  lastLine: string;
}

export interface BuildProgress {
  step: number;
  steps: number;
  line: string;
}

/** Which engine was reached, for showing to the user. */
export interface EngineInfo {
  product: string;
  version: string;
  address: string;
  /** Why that address was chosen, to follow "from". */
  source: string;
}

/**
 * An engine that runs desktops. Screen, input, shell and files all go through `exec`, so they work on any.
 * A signal makes a call let go of its connection; deadlines are `withEngine`'s job.
 * tests/support/backend-contract.ts holds each one to what is said here.
 */
export interface Backend {
  /** What a message calls it, as in "Docker could not…". */
  readonly name: string;
  readonly info: EngineInfo;
  /** Set where desktops are pods. A pod's files end with its programs, so nothing that has stopped can be woken. */
  readonly cluster?: ClusterPlace;
  /** Starts the image's command and gives the desktop's id. A failure leaves nothing behind. */
  create(options: DesktopOptions, signal?: AbortSignal, onDelay?: OnDelay): Promise<string>;
  /** A program's stdin and stdout. If it ends after writing to stderr, the stream fails with those words. */
  exec(id: string, command: string[], signal?: AbortSignal): Promise<Duplex>;
  /** Running or not, and whoever made them. */
  list(session?: string, signal?: AbortSignal): Promise<ListedDesktop[]>;
  /** Marks a desktop as one that the user has asked to stay. */
  keep(id: string, signal?: AbortSignal): Promise<void>;
  /** Ends its programs and streams, and keeps its files; a pod is removed. One that has stopped or gone is no error. */
  stop(id: string, signal?: AbortSignal): Promise<void>;
  /** Makes a desktop run, with its files, and tells how it was found. A stopped one starts its command afresh. */
  wake(id: string, signal?: AbortSignal, onDelay?: OnDelay): Promise<DesktopState>;
  /** The bytes of the files that a desktop has added to its image, whether it runs or not. Absent if the engine enforces the disk limit. */
  measure?(id: string, signal?: AbortSignal): Promise<number>;
  /** Ends its streams too. One that is already gone is no error. */
  remove(id: string, signal?: AbortSignal): Promise<void>;
  /** Undefined if the desktop is still running when the time is up. */
  waitForExit(id: string, timeoutMs: number): Promise<Exit | undefined>;
  /** Why a desktop has stopped answering. Absent if the engine cannot tell. */
  explainLoss?(id: string): Promise<SandboxError>;
  /**
   * An id that changes with the image's content. Undefined when there is no such image. A cluster looks for an
   * image only in `create`, so it has an id for any name, which holds for this process.
   */
  findImage(name: string, signal?: AbortSignal): Promise<string | undefined>;
  /** Makes the image that `defaultImage` names for this folder, and gives that name. Absent if it cannot build. */
  buildImage?(
    contextDir: string,
    onProgress: (progress: BuildProgress) => void,
    signal?: AbortSignal,
  ): Promise<string>;
}

/** A desktop's id as the engine's own tools take it. */
export function shortId({ cluster }: Pick<Backend, 'cluster'>, id: string): string {
  return cluster ? id : id.slice(0, 12);
}

/** What a person types to remove a desktop. A pod goes with the Job of the same name. */
export function removalCommand(backend: Pick<Backend, 'cluster'>, id: string): string {
  if (!backend.cluster) return `docker rm -f ${shortId(backend, id)}`;
  const { context, namespace } = backend.cluster;
  const quoted = /^[\w@:/.-]+$/.test(context) ? context : `'${context.replaceAll("'", "'\\''")}'`;
  return `kubectl --context ${quoted} --namespace ${namespace} delete job ${id}`;
}

/** From `create`: the engine works, but would not start this image. */
export class StartError extends Error {
  constructor(
    /** In the engine's own words. */
    readonly reason: string,
    cause: unknown,
  ) {
    super(messageOf(cause), { cause });
  }
}
