import { createServer, type IncomingMessage, request, type Server, type ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { messageOf } from '#shared/errors';
import { describeBlock, type HostBlock } from '#shared/network/blocks';
import { type HostRule, readAuthority, type Target } from '#shared/network/hosts';
import { type HttpProxy, portOf, proxyFor } from '../../http-proxy';
import { admit, type Lookup } from './policy';
import { dial, dialProxy, dialThrough, splice } from './sockets';

const MAX_HEADER_BYTES = 64 * 1024;
/** One connection can ask for many, by sending requests without waiting for the answers. */
const MAX_OUTGOING = 512;
const HOP_BY_HOP = /^(?:connection|keep-alive|proxy-.*|te|trailer|upgrade|host|expect)$/i;
const NOT_A_PROXY_REQUEST =
  'This is a proxy. It takes a whole http:// address, or CONNECT with a host and a port.';

export interface ProxyOptions {
  /** Asked at each request, so that a host that has just been allowed counts at once. */
  rules(): HostRule[];
  lookup: Lookup;
  onBlocked(block: HostBlock): void;
}

/** An answer of ours. It is plain text, because it repeats what the sandbox sent. */
class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(`${message}\n`);
  }

  get headers(): string[] {
    const length = String(Buffer.byteLength(this.message));
    return [
      'Content-Type',
      'text/plain; charset=utf-8',
      'Content-Length',
      length,
      'Cache-Control',
      'no-store',
    ];
  }
}

function refusalFor(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  const { code = messageOf(error) } = error as NodeJS.ErrnoException;
  return new Refusal(502, `This host is allowed, but Afterimage got no answer from it (${code}).`);
}

/** Names and values in turn, without those that are about one connection. */
function endToEnd({ rawHeaders }: IncomingMessage): string[] {
  return rawHeaders.filter((_, index) => !HOP_BY_HOP.test(rawHeaders[index - (index % 2)] ?? ''));
}

function head(firstLine: string, headers: string[]): Buffer {
  const fields = headers.map((each, index) => (index % 2 ? `${each}\r\n` : `${each}: `));
  return Buffer.from(`${firstLine}\r\n${fields.join('')}\r\n`, 'latin1');
}

function refuseOn(client: Duplex, error: unknown): void {
  const { status, headers, message } = refusalFor(error);
  const reason = status === 403 ? 'Blocked by Afterimage' : 'Not reached';
  client.write(head(`HTTP/1.1 ${status} ${reason}`, [...headers, 'Connection', 'close']));
  client.resume().end(message, () => client.destroy());
}

/** A plain request, made ready for its next hop. */
interface Onward {
  socket: Socket;
  path: string;
  headers: string[];
}

/** The HTTP proxy through which a desktop reaches its allowed hosts. It listens on no port. */
export class HostProxy {
  readonly #options: ProxyOptions;
  readonly #server: Server;
  #outgoing = 0;

  constructor(options: ProxyOptions) {
    this.#options = options;
    this.#server = createServer({ maxHeaderSize: MAX_HEADER_BYTES, requireHostHeader: false })
      .on('request', (incoming, response) => {
        this.#pass(incoming, response).catch((error: unknown) => {
          const { status, headers, message } = refusalFor(error);
          if (response.headersSent) response.destroy();
          else response.writeHead(status, 'Refused by Afterimage', headers).end(message);
          incoming.resume();
        });
      })
      .on('connect', (incoming, client, early) => {
        client.unshift(early);
        this.#tunnel(incoming, client).catch((error: unknown) => refuseOn(client, error));
      })
      .on('upgrade', (incoming, client, early) => {
        client.unshift(early);
        this.#upgrade(incoming, client).catch((error: unknown) => refuseOn(client, error));
      });
  }

  accept(connection: Duplex): void {
    this.#server.emit(
      'connection',
      connection.on('error', () => {}),
    );
  }

  async #pass(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const { socket: client, method } = incoming;
    const { socket, path, headers } = await this.#prepare(incoming);
    const drop = (): void => void socket.destroy();
    if (client.destroyed) return drop();
    // A response that waits behind another is never told that the client has gone.
    client.setMaxListeners(0).once('close', drop);
    socket.once('close', () => client.off('close', drop));
    response.once('close', drop);

    const answer = await new Promise<IncomingMessage>((resolve, reject) => {
      const options = { method, path, maxHeaderSize: MAX_HEADER_BYTES, createConnection: () => socket };
      const outgoing = request({ ...options, headers: [...headers, 'Connection', 'close'] }, resolve);
      outgoing.on('error', reject).on('close', () => reject(new Error('the connection closed')));
      incoming.pipe(outgoing);
    });
    response.writeHead(answer.statusCode ?? 502, answer.statusMessage, endToEnd(answer));
    answer.on('error', () => response.destroy()).pipe(response);
  }

  async #upgrade(incoming: IncomingMessage, client: Duplex): Promise<void> {
    const { socket, path, headers } = await this.#prepare(incoming);
    const wish = ['Connection', 'Upgrade', 'Upgrade', incoming.headers.upgrade ?? ''];
    socket.write(head(`${incoming.method} ${path} HTTP/1.1`, [...headers, ...wish]));
    splice(client, socket);
  }

  async #tunnel({ url = '' }: IncomingMessage, client: Duplex): Promise<void> {
    const { host, port } = readAuthority(url) ?? {};
    if (!host || !port) throw new Refusal(400, NOT_A_PROXY_REQUEST);
    const target = { host, port };
    const socket = await this.#connect(target, proxyFor(new URL(`https://${host}:${port}`)), dialThrough);
    client.write(head('HTTP/1.1 200 Connection established', []));
    splice(client, socket);
  }

  /** Each request is judged by its own address, and its Host header is made to agree with that. */
  async #prepare(incoming: IncomingMessage): Promise<Onward> {
    const address = incoming.url?.replace(/^ws:/i, 'http:') ?? '';
    const url = /^http:\/\//i.test(address) && URL.canParse(address) ? new URL(address) : undefined;
    const host = url && readAuthority(url.hostname)?.host;
    if (!url || !host) throw new Refusal(400, NOT_A_PROXY_REQUEST);
    const target = { host, port: portOf(url) };
    const headers = ['Host', url.host, ...endToEnd(incoming)];
    // As it was sent, since URL would rewrite it.
    const path = address.replace(/^http:\/\/[^/?#]*\/?/i, '/');
    const via = proxyFor(url);
    // What follows an upgrade is not read here, so it must never be spoken to the user's proxy itself.
    if (!via || incoming.headers.upgrade)
      return { socket: await this.#connect(target, via, dialThrough), path, headers };
    if (via.login) headers.push('Proxy-Authorization', via.login);
    return { socket: await this.#connect(target, via, dialProxy), path: url.origin + path, headers };
  }

  async #connect(target: Target, via: HttpProxy | undefined, dialVia: typeof dialThrough): Promise<Socket> {
    if (this.#outgoing >= MAX_OUTGOING)
      throw new Refusal(
        503,
        `The desktop already has ${MAX_OUTGOING} connections. Close some, then try again.`,
      );
    const { rules, lookup, onBlocked } = this.#options;
    const release = (): void => void this.#outgoing--;
    this.#outgoing++;
    try {
      const admitted = await admit(target, rules(), lookup);
      if (!Array.isArray(admitted)) {
        onBlocked(admitted);
        const advice = 'Trying again will not help until the user allows it.';
        throw new Refusal(403, `Blocked by Afterimage\n\n${describeBlock(admitted)} ${advice}`);
      }
      // Behind a proxy, this machine may know no outside names at all.
      if (!via && admitted.length === 0)
        throw new Refusal(502, `${target.host} is allowed, but its name was not found.`);
      return (await (via ? dialVia(via, target) : dial(admitted, target.port))).once('close', release);
    } catch (error) {
      release();
      throw error;
    }
  }
}
