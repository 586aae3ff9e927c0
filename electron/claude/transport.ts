import { format } from 'node:util';
import type { ClientOptions } from '@anthropic-ai/sdk';
import type { Dispatcher } from 'undici';
import { InputError } from '#shared/errors';
import type { Provider } from '#shared/models/providers';
import { proxyFor } from '../http-proxy';
import { Secrets } from '../secrets';
import { hasCode } from '../store/files';
import { ApiError, BASE_URL_VARIABLES, excerpt } from './api-errors';

const LOG_LINE_LENGTH = 4000;
const PROVIDER_VARIABLE = /^(?:ANTHROPIC|AWS)_\w+(?<!_FILE|_URI)$/;
const API_CONTENT_TYPE = /json|event-?stream/;
const API_OPENING = /^\s*(?:event:|data:|[:{[])/;

export type TransportOptions = Pick<ClientOptions, 'maxRetries' | 'fetch' | 'logger'>;

/** Goes by the first bytes too, since some gateways label every answer as HTML, and some none. */
async function isWebPage(response: Response): Promise<boolean> {
  const type = response.headers.get('content-type') ?? '';
  if (API_CONTENT_TYPE.test(type)) return false;
  const reader = response.clone().body?.getReader();
  const opening = new TextDecoder().decode((await reader?.read())?.value);
  discard(reader);
  // An error in plain words is worth showing, but a success in plain words is not the API's.
  const mustBeApi = type.includes('html') || (response.ok && opening.trim() !== '');
  return mustBeApi ? !API_OPENING.test(opening) : opening.trimStart().startsWith('<');
}

/** Not waited for: cancelling one of two copies of a body settles only once the other has ended. */
function discard(body?: { cancel(): Promise<void> } | null): void {
  body?.cancel().catch(() => {});
}

/** Undici gives the status with which a proxy refused only in the words of an error's cause. */
function refusalIn(error: unknown): number | undefined {
  if (!(error instanceof Error)) return undefined;
  return Number(/^Proxy .*\((4\d\d)\)/.exec(error.message)?.[1]) || refusalIn(error.cause);
}

/** What lies under one SDK client: its way out, its log, and the credentials that it has sent. */
export class Transport {
  private baseUrl = '';
  private proxy?: { origin: string; dispatcher: Dispatcher };
  private sentHeaders: [string, string][] = [];

  constructor(private readonly provider: Provider) {}

  get options(): TransportOptions {
    const log = (...parts: unknown[]): void => {
      process.stderr.write(`SDK: ${excerpt(this.hide(format(...parts)), LOG_LINE_LENGTH)}\n`);
    };
    return {
      // Retries are ours, so that the window can show them and Stop can end them.
      maxRetries: 0,
      fetch: (url, init) => this.fetch(url, init),
      logger: { error: log, warn: log, info: log, debug: log },
    };
  }

  /** Chooses the way to the client's server, which only the SDK knows. */
  async aimAt(baseUrl: string): Promise<void> {
    if (!/^https?:/i.test(baseUrl) || !URL.canParse(baseUrl))
      throw new InputError(
        `${BASE_URL_VARIABLES[this.provider]} is not an http or https address. Correct or unset it.`,
      );
    const url = new URL(baseUrl);
    this.baseUrl = url.origin + url.pathname.replace(/\/$/, '');
    const proxy = proxyFor(url);
    if (!proxy) return;
    const { ProxyAgent } = await import('undici');
    // Proxies tend to open tunnels to port 443 alone, so plain http goes without one.
    const dispatcher = new ProxyAgent({ uri: proxy.origin, token: proxy.login, proxyTunnel: false });
    this.proxy = { origin: proxy.origin, dispatcher };
  }

  /** Masks the credentials that a server, or the SDK, has repeated. */
  hide(text: string): string {
    const variables = Object.entries(process.env).filter(([name]) => PROVIDER_VARIABLE.test(name));
    const keys = text.match(/sk-ant-[\w-]+/g) ?? [];
    return new Secrets([...this.sentHeaders, ...variables], keys).hide(text, 'error');
  }

  private async fetch(url: string | URL | Request, init?: RequestInit): Promise<Response> {
    const { proxy, provider } = this;
    this.sentHeaders = [...new Headers(init?.headers)];
    const route = proxy && { dispatcher: proxy.dispatcher };
    const response = await fetch(url, { ...init, ...route } as RequestInit).catch((error: unknown) => {
      if (!proxy && error instanceof Error && hasCode(error.cause, 'ECONNREFUSED'))
        throw new ApiError({ kind: 'connection', closed: this.baseUrl }, provider);
      if (!proxy) throw error;
      throw new ApiError({ kind: 'connection', proxy: proxy.origin, refusal: refusalIn(error) }, provider);
    });
    if (!(await isWebPage(response))) return response;
    discard(response.body);
    const { status, headers } = response;
    throw new ApiError({ kind: 'response', status, headers, message: '', pageFrom: this.baseUrl }, provider);
  }
}
