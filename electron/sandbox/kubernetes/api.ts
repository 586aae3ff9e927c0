import {
  ApiException,
  AuthorizationV1Api,
  type Configuration,
  createConfiguration,
  type RequestContext,
  type ResponseContext,
  ServerConfiguration,
  VersionApi,
} from '@kubernetes/client-node';
import pLimit from 'p-limit';
import { z } from 'zod';
import { messageOf } from '#shared/errors';
import { hasCode } from '../../store/files';
import { parseJson } from '../../store/json';
import { EngineTrouble } from '../errors';
import type { Target } from './kubeconfig';

/** However many desktops start together, the server has no more than this from us at once. */
const CALLS_AT_ONCE = 8;
const CALL_TIMEOUT_MS = 20_000;
const GRANT = 'Ask for the Role in docs/kubernetes.md, or choose another namespace.';

/** What resources/kubernetes/role.yaml grants. */
export const RIGHTS = [
  { group: '', resource: 'pods', verbs: ['create', 'get', 'list', 'watch', 'patch', 'delete'] },
  // A WebSocket begins as a GET, and newer servers ask for `create` as well.
  { group: '', resource: 'pods/exec', verbs: ['get', 'create'] },
  { group: '', resource: 'pods/log', verbs: ['get'] },
  { group: 'batch', resource: 'jobs', verbs: ['create', 'patch', 'delete'] },
  { group: 'networking.k8s.io', resource: 'networkpolicies', verbs: ['create', 'list', 'delete'] },
];

const Status = z.object({ message: z.string() });

/** Words the server's refusal of a request, and says what would help. */
export function refusal(
  { server, namespace }: Pick<Target, 'server' | 'namespace'>,
  code: number,
  body: unknown,
): EngineTrouble {
  const words =
    Status.safeParse(typeof body === 'string' ? parseJson(body) : body).data?.message ?? `status ${code}`;
  const reason = words.replace(/^.*? is forbidden: /, '').replace(/\.$/, '');
  const trouble = (remedy: EngineTrouble['remedy'], message: string): EngineTrouble =>
    new EngineTrouble(remedy, message, { cause: new ApiException(code, words, body, {}) });

  if (code === 401 || reason.includes('User "system:anonymous"'))
    return trouble(
      'give_up',
      `The cluster at ${server} does not accept your credentials. Log in to it again.`,
    );
  const [, verb, resource] = /cannot (\w+) resource "(.+?)"/.exec(reason) ?? [];
  if (verb)
    return trouble('give_up', `You may not ${verb} ${resource} in the namespace ${namespace}. ${GRANT}`);
  if (/^exceeded quota.*used: (?:[^=\s]+=0,)+ limited/.test(reason))
    return trouble(
      'give_up',
      `The quota of the namespace ${namespace} is too small for even one desktop (${reason}). Ask for a larger one.`,
    );
  if (reason.startsWith('exceeded quota'))
    return trouble(
      'wait',
      `The namespace ${namespace} is over its quota (${reason}). Try again when other pods have ended, or ask for a larger quota.`,
    );
  if (/^namespaces ".*" not found/.test(reason))
    return trouble(
      'give_up',
      `The cluster has no namespace named ${namespace}. Create it, or choose another with --namespace.`,
    );
  // A conflict comes from many pods being counted against one quota at once.
  if (code === 429 || code === 409)
    return trouble('wait', `The cluster is busy (${reason}). Try again in a moment.`);
  if (code === 403 || code === 422 || reason.startsWith('admission webhook'))
    return trouble(
      'give_up',
      `The cluster does not allow this in the namespace ${namespace}: ${reason}. Show that to its administrator, or choose another namespace.`,
    );
  return trouble('retry', `The cluster at ${server} answered: ${reason}. Try again.`);
}

export function unreachable({ server, source }: Target, cause: unknown): EngineTrouble {
  const reason = messageOf(cause)
    .replace(/^request to .* failed, reason: /, '')
    .trim();
  if (hasCode(cause, 'ENOENT'))
    return new EngineTrouble(
      'give_up',
      `A login program or a certificate that ${source} names is missing (${reason}). Install it, or correct the kubeconfig.`,
      { cause },
    );
  return new EngineTrouble(
    'retry',
    `The cluster at ${server} could not be reached (${reason}). Check your connection to it. That address comes from ${source}.`,
    { cause },
  );
}

/** For `catch`: an object that is not there is undefined. */
export function ifGone(error: unknown): undefined {
  if (error instanceof Error && error.cause instanceof ApiException && error.cause.code === 404)
    return undefined;
  throw error;
}

/** Calls to one cluster's API server, whose failures are worded for the user. */
export class Api {
  readonly #inTurn = pLimit(CALLS_AT_ONCE);
  #clockAheadMs = 0;

  constructor(readonly target: Target) {}

  /** By the server's clock, on which the deadlines run. */
  get now(): number {
    return Date.now() + this.#clockAheadMs;
  }

  call<Group, Result>(
    group: new (configuration: Configuration) => Group,
    request: (group: Group) => Promise<Result>,
    signal?: AbortSignal,
  ): Promise<Result> {
    return this.#inTurn(async () => {
      signal?.throwIfAborted();
      const timeout = AbortSignal.timeout(CALL_TIMEOUT_MS);
      try {
        return await request(
          new group(this.#configuration(signal ? AbortSignal.any([signal, timeout]) : timeout)),
        );
      } catch (error) {
        signal?.throwIfAborted();
        if (error instanceof ApiException) throw refusal(this.target, error.code, error.body);
        throw unreachable(this.target, timeout.aborted ? `no answer in ${CALL_TIMEOUT_MS / 1000} s` : error);
      }
    });
  }

  /** Gives the server's version, once it has confirmed every right: a pod that could not be deleted is never made. */
  async greet(): Promise<string> {
    const { namespace, server, source } = this.target;
    const gitVersion = (await this.call(VersionApi, (api) => api.getCode()).catch(ifGone))?.gitVersion;
    if (!gitVersion)
      throw new EngineTrouble(
        'give_up',
        `${server} does not answer as a Kubernetes cluster. Check the address in ${source}, and whether a login page is in the way.`,
      );
    const lacking = await Promise.all(
      RIGHTS.flatMap(({ group, resource: path, verbs }) =>
        verbs.map(async (verb) => {
          const [resource, subresource] = path.split('/');
          const body = { spec: { resourceAttributes: { namespace, group, resource, subresource, verb } } };
          const { status } = await this.call(AuthorizationV1Api, (api) =>
            api.createSelfSubjectAccessReview({ body }),
          );
          return status?.allowed ? [] : [`${verb} ${path}`];
        }),
      ),
    ).then((each) => each.flat());
    if (lacking.length > 0)
      throw new EngineTrouble(
        'give_up',
        `In the namespace ${namespace}, you may not ${lacking.join(', ')}. ${GRANT}`,
      );
    return gitVersion.replace(/^v/, '');
  }

  #configuration(signal: AbortSignal): Configuration {
    const pre = async (request: RequestContext): Promise<RequestContext> => {
      request.setSignal(signal);
      return request;
    };
    const post = async (response: ResponseContext): Promise<ResponseContext> => {
      this.#clockAheadMs = Date.parse(response.headers.date ?? '') - Date.now() || 0;
      return response;
    };
    return createConfiguration({
      baseServer: new ServerConfiguration(this.target.server, {}),
      authMethods: { default: this.target.config },
      promiseMiddleware: [{ pre, post }],
    });
  }
}
