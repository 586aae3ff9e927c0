import { once } from 'node:events';
import http from 'node:http';
import { connect, isIP, type LookupFunction, type Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { connect as connectTls } from 'node:tls';
import type { Target } from '#shared/network/hosts';
import { type HttpProxy, portOf } from '../../http-proxy';
import { withoutBrackets } from './addresses';

const CONNECT_MS = 30_000;

async function whenConnected(socket: Socket): Promise<Socket> {
  socket.on('error', () => {});
  try {
    await once(socket, 'connect', { signal: AbortSignal.timeout(CONNECT_MS) });
    return socket;
  } catch (error) {
    socket.destroy();
    throw error;
  }
}

/** Connects to whichever of these addresses answers. No name is looked up, so none can change its answer. */
export function dial(addresses: string[], port: number): Promise<Socket> {
  const found = addresses.map((address) => ({ address, family: isIP(address) }));
  const lookup: LookupFunction = (_name, _options, done) => process.nextTick(done, null, found);
  return whenConnected(
    connect({
      host: 'checked.invalid',
      port,
      lookup,
      autoSelectFamily: true,
      allowHalfOpen: true,
      noDelay: true,
    }),
  );
}

export function dialProxy({ origin }: HttpProxy): Promise<Socket> {
  const url = new URL(origin);
  const [host, port] = [withoutBrackets(url.hostname), portOf(url)];
  const servername = isIP(host) ? undefined : host;
  return whenConnected(
    url.protocol === 'https:' ? connectTls({ host, port, servername }) : connect(port, host),
  );
}

/** Has the user's own proxy connect to a target. */
export async function dialThrough(proxy: HttpProxy, { host, port }: Target): Promise<Socket> {
  const socket = await dialProxy(proxy);
  const path = `${host}:${port}`;
  const headers = { host: path, ...(proxy.login && { 'proxy-authorization': proxy.login }) };
  const request = http.request({ method: 'CONNECT', path, headers, createConnection: () => socket });
  try {
    const [{ statusCode }, , head] = await once(request.end(), 'connect', {
      signal: AbortSignal.timeout(CONNECT_MS),
    });
    if (statusCode !== 200) throw new Error(`${proxy.origin} answered ${statusCode}`);
    socket.unshift(head);
    return socket;
  } catch (error) {
    request.on('error', () => {});
    socket.destroy();
    throw error;
  }
}

/** Joins two connections. Either may end its half alone, and one that breaks takes the other with it. */
export function splice(near: Duplex, far: Duplex): void {
  for (const [from, to] of [
    [near, far],
    [far, near],
  ] as const) {
    const follow = (): void => void (from.readableEnded ? to.end(() => to.destroy()) : to.destroy());
    if (from.destroyed) to.destroy();
    else from.once('close', follow).pipe(to);
  }
}
