/** What the two clouds' fakes share: a server in front of the fake API, which does the rest. */
import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { type FakeApi, type FakeApiOptions, startFakeApi } from './server';

const MAX_IMAGE_BYTES = 5 * 1024 * 1024;

/** A request as it reached the cloud. */
export interface Arrival {
  path: string;
  headers: IncomingHttpHeaders;
  raw: Buffer;
}

/** An answer of the cloud's own, in its own form. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    readonly body: unknown,
    readonly headers = {},
  ) {
    super(JSON.stringify(body));
  }
}

export interface GatewayOptions extends FakeApiOptions {
  /** Lower than the real one, to stand for a limit that the app does not know of. */
  maxBodyBytes?: number;
}

type Handler = (arrival: Arrival, response: ServerResponse, api: FakeApi) => Promise<void>;

export async function startGateway(options: FakeApiOptions, handle: Handler) {
  const api = await startFakeApi(options);
  const arrivals: Arrival[] = [];
  const server = createServer(async (request, response) => {
    const arrival = { path: request.url ?? '', headers: request.headers, raw: await buffer(request) };
    arrivals.push(arrival);
    try {
      await handle(arrival, response, api);
    } catch (error) {
      if (response.headersSent) return void response.destroy();
      const { status, body, headers } =
        error instanceof Refusal ? error : new Refusal(418, { message: `The fake failed: ${error}` });
      response
        .writeHead(status, { 'content-type': 'application/json', ...headers })
        .end(JSON.stringify(body));
    }
  });
  server.keepAliveTimeout = 0;
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    arrivals,
    /** What got past the gateway, in Anthropic's form. */
    received: api.received,
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await Promise.all([closed, api.close()]);
    },
  };
}

/** Why both clouds would refuse a body, if they would. */
export function faultIn({ anthropic_version, model, ...body }, versions: string[]): string | undefined {
  if (!versions.includes(anthropic_version)) return 'anthropic_version: Field required';
  if (model !== undefined) return 'model: Extra inputs are not permitted';
  return oversizedImageIn(body.messages, 'messages');
}

function oversizedImageIn(value, path: string): string | undefined {
  if (typeof value !== 'object' || value === null) return undefined;
  const length = value.type === 'image' ? value.source.data.length : 0;
  if (length > MAX_IMAGE_BYTES)
    return `${path}.image.source.base64: image exceeds 5 MB maximum: ${length} bytes`;
  return Object.entries(value)
    .map(([key, inner]) => oversizedImageIn(inner, `${path}.${key}`))
    .find(Boolean);
}

export function forward(api: FakeApi, path: string, body: object, betas: string[]) {
  const headers = {
    'x-api-key': api.key,
    'anthropic-version': '2026-10-21',
    'anthropic-beta': betas.join(','),
  };
  return fetch(api.url + path, { method: 'POST', headers, body: JSON.stringify(body) });
}
