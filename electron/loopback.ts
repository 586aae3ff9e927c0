import { once } from 'node:events';
import type { AddressInfo, Server } from 'node:net';
import { InputError } from '#shared/errors';
import { hasCode } from './store/files';

export const LOOPBACK = '127.0.0.1';

/** Returns the port, which is any free one for 0. */
export async function listenOnLoopback(server: Server, port: number): Promise<number> {
  try {
    await once(server.listen(port, LOOPBACK), 'listening');
    return (server.address() as AddressInfo).port;
  } catch (error) {
    if (!hasCode(error, 'EADDRINUSE') && !hasCode(error, 'EACCES')) throw error;
    const problem = hasCode(error, 'EADDRINUSE') ? 'is in use' : 'is reserved';
    throw new InputError(`Port ${port} ${problem}. Choose another (--port), or leave it out for a free one.`);
  }
}
