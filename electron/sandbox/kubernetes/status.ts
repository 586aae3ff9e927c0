import type { V1ContainerStateTerminated, V1Pod } from '@kubernetes/client-node';
import { POD_DAYS, POD_LEASE_MINUTES, StartError } from '../backend';
import { EngineTrouble, SandboxError } from '../errors';

export const STARTING = 'the cluster to start a pod';
const NEW_DESKTOP = 'Its files are gone. Continue the session to go on in a new desktop.';

/** Failures of a pull that the node's next try may not meet. An older node's back-off does not say why it waits. */
const PASSING_PULL =
  /QPS exceeded|toomanyrequests|connection reset|handshake timeout|unexpected EOF|: 50[0234] |^Back-off pulling image "[^"]*"$/i;

const sentence = (words = 'no reason was given'): string => words.trim().replace(/\.$/, '');

export function exitOf(pod: V1Pod | undefined): V1ContainerStateTerminated | undefined {
  return pod?.status?.containerStatuses?.[0]?.state?.terminated;
}

export function isRunning(pod: V1Pod | undefined): boolean {
  return pod?.status?.phase === 'Running' && !pod.metadata?.deletionTimestamp && !exitOf(pod);
}

/** What keeps a new pod from running. */
export interface Delay {
  /** Follows "Waiting for". */
  what: string;
  /** What to say if it goes on for too long. */
  trouble: EngineTrouble;
}

/** Undefined once the pod's command has started. Throws if it never will. */
export function delayOf(pod: V1Pod | undefined, image: string): Delay | undefined {
  const exit = exitOf(pod);
  if (exit?.reason === 'StartError') throw new StartError(sentence(exit.message), exit.message);
  if (isRunning(pod) || (exit && !pod?.status?.reason && !pod?.metadata?.deletionTimestamp)) return undefined;
  if (!pod || pod.metadata?.deletionTimestamp || pod.status?.phase === 'Failed') throw lossOf(pod);

  const { reason = '', message } = pod.status?.containerStatuses?.[0]?.state?.waiting ?? {};
  if (/^(ErrImage|ImagePullBackOff|InvalidImageName)/.test(reason) && !PASSING_PULL.test(message ?? '')) {
    throw new EngineTrouble(
      'give_up',
      `The cluster has no image named ${image}, and cannot pull it: ${sentence(message)}. Push it to a registry that the cluster can read, with a pull secret if it is private, as docs/kubernetes.md shows.`,
    );
  }
  if (reason.startsWith('CreateContainer')) throw new StartError(sentence(message), message);

  const unplaced = pod.status?.conditions?.find(
    ({ type, status }) => type === 'PodScheduled' && status === 'False',
  );
  if (unplaced) {
    const why = sentence(unplaced.message?.split(/\. (?:no new claims|preemption)/)[0]);
    return {
      what: `room in the cluster (${why})`,
      trouble: new EngineTrouble(
        'wait',
        `The pod stayed Pending, because the cluster has no room for it (${why}). Try again when other pods have ended.`,
      ),
    };
  }
  return {
    what: STARTING,
    trouble: new EngineTrouble(
      'retry',
      `The pod stayed Pending while the cluster fetched ${image} and started it. Try again; \`kubectl get events\` shows what was slow.`,
    ),
  };
}

/** Why a desktop that was in use has stopped answering. Only what the task may have caused is no `EngineTrouble`. */
export function lossOf(pod: V1Pod | undefined): SandboxError {
  if (isRunning(pod)) {
    return new EngineTrouble(
      'retry',
      `The connection to the pod dropped. The pod and its files stay for ${POD_LEASE_MINUTES} minutes: continue the session to get back to it.`,
    );
  }
  const { reason, message, conditions } = pod?.status ?? {};
  if (reason === 'DeadlineExceeded')
    return new SandboxError(`The pod has reached its limit of ${POD_DAYS} days. ${NEW_DESKTOP}`);
  if (reason === 'Evicted' && /exceed(s|ed) (its|the) .*limit/.test(message ?? ''))
    return new SandboxError(`The pod was evicted at its disk limit (${sentence(message)}). ${NEW_DESKTOP}`);
  const disruption = conditions?.find(({ type, status }) => type === 'DisruptionTarget' && status === 'True');
  if (reason || disruption)
    return new EngineTrouble(
      'retry',
      `The cluster evicted the pod (${sentence(message ?? disruption?.message ?? reason)}). ${NEW_DESKTOP}`,
    );
  if (!pod || pod.metadata?.deletionTimestamp) {
    return new EngineTrouble(
      'retry',
      `The pod was evicted or deleted, as it also is after ${POD_LEASE_MINUTES} minutes with no word from Afterimage. ${NEW_DESKTOP}`,
    );
  }
  const exit = exitOf(pod);
  if (exit?.reason === 'OOMKilled') return new SandboxError(`The desktop ran out of memory. ${NEW_DESKTOP}`);
  return new SandboxError(
    `The desktop's command exited${exit ? ` with code ${exit.exitCode}` : ''}. ${NEW_DESKTOP}`,
  );
}
