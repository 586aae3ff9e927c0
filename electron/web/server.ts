import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { WebSocketServer } from 'ws';
import { InputError } from '#shared/errors';
import type { ServiceApi } from '../service/api';
import { Access } from './access';
import { acceptChannel } from './channels';
import { serveFile } from './files';
import { refusal } from './responses';
import { socketChannel } from './socket-channel';

export interface WebServer {
  /** Holds the token, so whoever has it can use the app. */
  url: string;
  close(): Promise<void>;
}

const LOOPBACK = '127.0.0.1';
/** Room for the longest message with every character escaped. */
const MAX_FRAME_BYTES = 4 * 1024 * 1024;
const FORBIDDEN = 'Afterimage answers only its own page. Open the full address that it printed.';

/** Serves the app on loopback, on any free port unless one is given. */
export async function startWebServer(
  service: ServiceApi,
  { port = 0 }: { port?: number } = {},
): Promise<WebServer> {
  const access = new Access();
  const server = createServer(
    getRequestListener(
      (request, { incoming }) =>
        access.allowsRequest(incoming.headers, new URL(request.url))
          ? serveFile(service, request)
          : refusal(403, FORBIDDEN),
      { overrideGlobalObjects: false },
    ),
  );
  await listen(server, port);

  const sockets = new WebSocketServer({
    server,
    maxPayload: MAX_FRAME_BYTES,
    verifyClient: ({ req }: { req: IncomingMessage }) => access.allowsSocket(req.headers),
  });
  sockets.on('connection', (socket, { url = '' }) => acceptChannel(service, url, socketChannel(socket)));

  return {
    // A browser sends a fragment to no server, not even as a referrer.
    url: `http://${LOOPBACK}:${(server.address() as AddressInfo).port}/#token=${access.token}`,
    async close(): Promise<void> {
      const closed = [sockets, server].map((each) => new Promise((resolve) => each.close(resolve)));
      for (const socket of sockets.clients) socket.terminate();
      server.closeAllConnections();
      await Promise.all(closed);
    },
  };
}

async function listen(server: Server, port: number): Promise<void> {
  try {
    await once(server.listen(port, LOOPBACK), 'listening');
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code !== 'EADDRINUSE' && code !== 'EACCES') throw error;
    const problem = code === 'EADDRINUSE' ? 'is in use' : 'is reserved';
    throw new InputError(
      `Port ${port} ${problem}. Choose another with --port, or leave it out for a free one.`,
    );
  }
}
