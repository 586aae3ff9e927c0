import type { IncomingHttpHeaders } from 'node:http';
import { apiAt } from '#shared/budget/apis';
import type { Maker } from '#shared/models/makers';
import { ANTHROPIC_URL } from '#shared/models/providers';

// Where a request goes. These functions are pure, and a request can only choose among addresses that are set beforehand.

export type ApiMaker = Exclude<Maker, 'other'>;

export const MAKERS: Record<ApiMaker, { address: string; variable: string }> = {
  anthropic: { address: ANTHROPIC_URL, variable: 'ANTHROPIC_BASE_URL' },
  openai: { address: 'https://api.openai.com/v1', variable: 'OPENAI_BASE_URL' },
  google: { address: 'https://generativelanguage.googleapis.com', variable: 'GOOGLE_GEMINI_BASE_URL' },
};

interface Head {
  url?: string;
  headers: IncomingHttpHeaders;
}

/** Bedrock's, Vertex's and Azure's, whose host is each customer's own. */
const CLOUD_ROUTE = /^\/model\/|\/publishers\/|^\/openai\//;

function makerOfRoute(url: string): Maker | undefined {
  if (CLOUD_ROUTE.test(url)) return 'other';
  const api = apiAt(url);
  if (api === 'gemini' || /^(\/upload)?\/v1(alpha|beta)\//.test(url)) return 'google';
  if (api === 'chat' || api === 'responses') return 'openai';
  return api && (api === 'messages' ? 'anthropic' : 'other');
}

/** Undefined for a request without a key. */
function makerOfKey({ url = '', headers }: Head): Maker | undefined {
  const inQuery = /[?&]key=([^&]*)/.exec(url)?.[1];
  const bearer = headers.authorization?.replace(/^bearer\s+/i, '');
  const key = String(headers['x-api-key'] ?? headers['x-goog-api-key'] ?? bearer ?? inQuery ?? '');
  if (key.startsWith('sk-ant-')) return 'anthropic';
  if (key.startsWith('AIza')) return 'google';
  if (/^sk-(proj|svcacct|admin)-|T3BlbkFJ/.test(key)) return 'openai';
  if (/^(sk-or-|gsk_|xai-|pplx-|hf_|AWS4-)/.test(key) || headers['api-key']) return 'other';
  // The form of the key tells nothing, so the way that it is sent has to.
  if (headers['x-api-key'] || headers['anthropic-version']) return 'anthropic';
  if (headers['x-goog-api-key'] || (inQuery && !bearer)) return 'google';
  if (!bearer) return undefined;
  return bearer.startsWith('sk-') ? 'openai' : 'other';
}

/** Whose API a request is for. `other` where its route and its key do not point to the same one of the three. */
function makerFor(head: Head): Maker {
  const [route, key] = [makerOfRoute(head.url ?? '/'), makerOfKey(head)];
  return route && key && route !== key ? 'other' : (route ?? key ?? 'anthropic');
}

/**
 * The address that a request goes to, or undefined where any might hand its key to a stranger. `given` is
 * `--upstream`. A gateway that is named there, or in Anthropic's variable, takes every route.
 */
export function chooseUpstream(
  head: Head,
  given: string | undefined,
  env: NodeJS.Dict<string>,
): { address: string; setting?: string } | undefined {
  const named = (maker: ApiMaker): { address: string; setting: string } | undefined => {
    const { variable } = MAKERS[maker];
    const address = env[variable]?.trim();
    return address ? { address, setting: variable } : undefined;
  };
  const main = given === undefined ? named('anthropic') : { address: given };
  const isGateway =
    main !== undefined && main.address.replace(/\/(v1\/?)?$/, '') !== MAKERS.anthropic.address;
  if (given !== undefined && isGateway) return main;
  const maker = makerFor(head);
  const fallback = isGateway || (main && makerOfKey(head) === 'anthropic') ? main : undefined;
  if (maker === 'other') return fallback;
  if (maker === 'anthropic') return main ?? MAKERS.anthropic;
  return named(maker) ?? fallback ?? MAKERS[maker];
}

/** Clients disagree on whether a base address includes the API's version, so the path gets it once. */
export function pathOn(prefix: string, target: string): string {
  const version = /\/v\d\w*$/.exec(prefix)?.[0];
  if (version) return prefix + (target.startsWith(`${version}/`) ? target.slice(version.length) : target);
  if (/^\/messages([/?]|$)/.test(target)) return `${prefix}/v1${target}`;
  // Under a prefix, a gateway may well serve the next two without a version.
  if (prefix) return prefix + target;
  if (/^\/(chat\/completions|responses)([/?]|$)/.test(target)) return `/v1${target}`;
  return /^\/models\/[^/?]+:/.test(target) ? `/v1beta${target}` : target;
}
