import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { failureOf, notFound, Rejection } from './errors';
import { betasIn, parseJson, readBody, validateEnvelope } from './incoming';
import { admitPlain } from './plain';
import { newId } from './reply';
import { type Body, type Script, stepFor } from './script';
import { type Message, Simulator } from './simulator';
import { sendJson, sendStream, sendWhole } from './stream';

export interface FakeApiOptions {
  script?: Script;
  key?: string;
  /** Makes the key a personal one, whose requests must name this workspace. */
  workspace?: string;
  /** The cache's clock, in milliseconds. */
  now?: () => number;
  /** Turn off for long runs: `raw` and `body` are then not retained. */
  keepBodies?: boolean;
  /** As on Bedrock, where the 5.5 models still take `computer_20251124`. */
  keepsOlderTool?: boolean;
  /** Refuses built-in tools, betas, cache marks and thinking, counts no tokens, and needs no key. */
  plain?: boolean;
}

/** One `POST /v1/messages`, listed as soon as its body has arrived. */
interface Received {
  raw?: string;
  body?: Body;
  headers: IncomingHttpHeaders;
  /** 0 while the script holds the reply. */
  status: number;
  error?: string;
  usage?: Message['usage'];
  /** The paths of the thinking blocks that were dropped. */
  dropped: string[];
}

export type FakeApi = Awaited<ReturnType<typeof startFakeApi>>;

export async function startFakeApi(options: FakeApiOptions = {}) {
  const { script = [], key = 'sk-ant-fake-key', now = Date.now, keepBodies = true } = options;
  const simulator = new Simulator(options.keepsOlderTool);
  const received: Received[] = [];
  let accepted = 0;

  async function createMessage(request: IncomingMessage, response: ServerResponse) {
    const entry: Received = { headers: request.headers, status: 0, dropped: [] };
    try {
      const raw = await readBody(request).finally(() => received.push(entry));
      if (keepBodies) entry.raw = raw;
      const body: Body = parseJson(raw);
      if (keepBodies) entry.body = body;
      if (!options.plain) validateEnvelope(request.headers, body, key, options.workspace);
      const admitted = simulator.admit(
        options.plain ? admitPlain(request, body) : body,
        betasIn(request.headers),
      );
      entry.dropped = admitted.dropped;

      const startedAt = now();
      const step = await stepFor(script, { index: accepted++, body });
      if (step.error) throw new Rejection(step.error);
      const message = simulator.answer(admitted, step, startedAt);
      (body.stream ? sendStream : sendWhole)(response, message, step);
      Object.assign(entry, { status: 200, usage: message.usage, error: step.streamError?.message });
    } catch (error) {
      const { status, message } = failureOf(error);
      Object.assign(entry, { status, error: message });
      throw error;
    }
  }

  async function countTokens(request: IncomingMessage, response: ServerResponse) {
    const body = parseJson(await readBody(request));
    validateEnvelope(request.headers, body, key, options.workspace);
    sendJson(response, 200, simulator.countTokens(body, betasIn(request.headers)));
  }

  const server = createServer(async (request, response) => {
    const requestId = newId('req');
    response.setHeader('request-id', requestId);
    const route = `${request.method} ${request.url?.split('?')[0]}`;
    try {
      if (route === 'POST /v1/messages') await createMessage(request, response);
      else if (route === 'POST /v1/messages/count_tokens' && !options.plain)
        await countTokens(request, response);
      else throw notFound(`Not found: ${route}`);
    } catch (thrown) {
      const { status, headers, ...error } = failureOf(thrown);
      sendJson(response, status, { type: 'error', error, request_id: requestId }, headers);
    }
  });
  // Closing an idle connection races with a client that is about to reuse it.
  server.keepAliveTimeout = 0;
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    key,
    received,
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
  };
}
