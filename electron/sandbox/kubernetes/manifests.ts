import type {
  V1Container,
  V1Job,
  V1NetworkPolicy,
  V1OwnerReference,
  V1Pod,
  V1PodSpec,
} from '@kubernetes/client-node';
import { type DesktopOptions, POD_DAYS } from '../backend';
import { DISK_LIMIT_BYTES } from '../disk';

export const CONTAINER = 'desktop';
export const POD_SECONDS = POD_DAYS * 24 * 60 * 60;
export const LABEL = {
  session: 'afterimage.session',
  owner: 'afterimage.owner',
  kept: 'afterimage.kept',
  network: 'afterimage.network',
  /** The pod's own name, since a policy selects by label alone. */
  pod: 'afterimage.pod',
} as const;

/** What a pod is to run. */
export interface Workload {
  labels: Record<string, string>;
  container: Pick<V1Container, 'command' | 'env' | 'resources'> & { image: string };
}

export function desktopWorkload({ image, size, session, network, env }: DesktopOptions): Workload {
  const variables = { ...env, SCREEN_SIZE: `${size.width}x${size.height}` };
  return {
    labels: { [LABEL.session]: session, [LABEL.network]: network ? 'on' : 'off' },
    container: {
      image,
      env: Object.entries(variables).map(([name, value]) => ({ name, value })),
      resources: {
        requests: { cpu: '250m', memory: '1Gi', 'ephemeral-storage': '1G' },
        limits: { cpu: '2', memory: '3Gi', 'ephemeral-storage': String(DISK_LIMIT_BYTES) },
      },
    },
  };
}

function podSpec({ container }: Workload): V1PodSpec {
  return {
    hostname: 'sandbox',
    restartPolicy: 'Never',
    // The kubelet holds to this even where no controller acts on the timer.
    activeDeadlineSeconds: POD_SECONDS,
    terminationGracePeriodSeconds: 1,
    automountServiceAccountToken: false,
    enableServiceLinks: false,
    securityContext: {
      runAsNonRoot: true,
      runAsUser: 1000,
      runAsGroup: 1000,
      seccompProfile: { type: 'RuntimeDefault' },
    },
    volumes: [{ name: 'shm', emptyDir: { medium: 'Memory', sizeLimit: '512Mi' } }],
    containers: [
      {
        ...container,
        name: CONTAINER,
        imagePullPolicy: 'IfNotPresent',
        securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } },
        volumeMounts: [{ name: 'shm', mountPath: '/dev/shm' }],
      },
    ],
  };
}

function referenceTo(apiVersion: string, kind: string, { metadata }: V1Job | V1Pod): V1OwnerReference {
  const { name = '', uid = '' } = metadata ?? {};
  return { apiVersion, kind, name, uid };
}

/**
 * A pod's own deadline cannot be put off, and leaves the pod's object behind. A Job's can, and the cluster
 * deletes an expired Job with all that it owns. So each pod belongs to a timer: a Job that runs nothing.
 */
export function timerManifest(name: string, owner: string, seconds: number, workload: Workload): V1Job {
  return {
    metadata: { name, labels: { [LABEL.owner]: owner } },
    spec: {
      parallelism: 0,
      activeDeadlineSeconds: seconds,
      ttlSecondsAfterFinished: 0,
      template: { spec: podSpec(workload) },
    },
  };
}

export function podManifest(timer: V1Job, workload: Workload): V1Pod {
  const { name = '', labels } = timer.metadata ?? {};
  return {
    metadata: {
      name,
      ownerReferences: [referenceTo('batch/v1', 'Job', timer)],
      labels: { ...labels, ...workload.labels, [LABEL.pod]: name },
    },
    spec: podSpec(workload),
  };
}

/**
 * With no rules, it allows nothing in or out. When a timer expires, the cluster deletes a pod and all that
 * the pod alone owns at once, before the pod has stopped. So the policy also belongs to a later timer.
 */
export function policyManifest(pod: V1Pod, timer: V1Job): V1NetworkPolicy {
  const { name = '' } = pod.metadata ?? {};
  const ownerReferences = [referenceTo('v1', 'Pod', pod), referenceTo('batch/v1', 'Job', timer)];
  return {
    metadata: { name, ownerReferences },
    spec: { podSelector: { matchLabels: { [LABEL.pod]: name } }, policyTypes: ['Ingress', 'Egress'] },
  };
}
