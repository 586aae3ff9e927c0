import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { onTestFinished } from 'vitest';
import { WebSocketServer } from 'ws';

const PAGE = `<script>
const socket = new WebSocket('ws://' + location.host + '/socket');
socket.onopen = () => socket.send('ping');
socket.onmessage = ({ data }) => fetch('/heard-' + data);
</script>`;

/** Listens on loopback until the test ends, and returns the port. */
export async function listen(server, { port = 0, host = '127.0.0.1' } = {}) {
  const sockets = new Set();
  server.on('connection', (socket) => sockets.add(socket));
  await once(server.listen(port, host), 'listening');
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return server.address().port;
}

/** A port on which a server of ours has just stopped listening. It can be had outside a test too. */
export async function closedPort() {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** A user's own site. `/page` talks to its WebSocket, `/bytes/N` is that long, and a POST is answered by its hash. */
export async function useSite(where?) {
  const seen = [];
  const server = createServer(async (request, response) => {
    const { method, url, headers } = request;
    seen.push(`${headers.host}${url}`);
    if (url === '/page') return response.setHeader('content-type', 'text/html').end(PAGE);
    if (url.startsWith('/bytes/')) return response.end(Buffer.alloc(Number(url.slice(7)), 'abcdefg'));
    if (method !== 'POST') return response.end(`hello from ${headers.host}`);
    const hash = createHash('sha256');
    for await (const chunk of request) hash.update(chunk);
    response.end(hash.digest('hex'));
  });
  new WebSocketServer({ server }).on('connection', (socket) =>
    socket.on('message', (data) => socket.send(String(data))),
  );
  return { seen, port: await listen(server, where) };
}
