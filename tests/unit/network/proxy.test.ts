import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { Duplex, PassThrough } from 'node:stream';
import { text } from 'node:stream/consumers';
import { beforeEach, expect, test, vi } from 'vitest';
import { parseHostRule } from '#shared/network/hosts';
import { HostProxy } from '../../../electron/sandbox/network/proxy';
import { serveRelay } from '../../../electron/sandbox/network/relay';
import { useHttpProxy } from '../../support/http-proxy';
import { listen, useSite } from '../../support/site';

beforeEach(() => {
  for (const name of ['http_proxy', 'https_proxy', 'HTTP_PROXY', 'HTTPS_PROXY']) vi.stubEnv(name, undefined);
  return () => vi.unstubAllEnvs();
});

/** Every name leads to our own site. `ask` sends bytes to the proxy, and gives all that comes back. */
async function rig(allow = ['app.test', '127.0.0.1']) {
  const site = await useSite();
  const blocked = [];
  const lookup = vi.fn(async () => ['127.0.0.1']);
  const proxy = new HostProxy({
    rules: () => allow.map(parseHostRule),
    lookup,
    onBlocked: (block) => blocked.push(block),
  });
  const port = await listen(createServer({ allowHalfOpen: true }, (socket) => proxy.accept(socket)));
  const open = (...requests) => {
    const socket = connect(port, '127.0.0.1');
    socket.write(requests.map((lines) => `${lines.join('\r\n')}\r\n\r\n`).join(''));
    return socket;
  };
  return {
    site,
    blocked,
    lookup,
    open,
    ask: (...requests) => text(open(...requests)),
    app: `app.test:${site.port}`,
  };
}

const CLOSE = 'Connection: close';

test('each request on a connection is judged by its own address, whatever its Host header says', async () => {
  const { site, blocked, lookup, ask, app } = await rig();
  const answers = await ask(
    [`GET http://${app}/a/../b?c HTTP/1.1`, 'Host: other.test'],
    ['GET http://other.test/ HTTP/1.1', `Host: ${app}`, CLOSE],
  );
  expect(answers).toMatch(/200 OK.*hello from app.test.*403.*other.test is not among the hosts/s);
  expect(site.seen).toEqual([`${app}/a/../b?c`]);
  expect(blocked).toEqual([{ host: 'other.test' }]);
  expect(lookup).toHaveBeenCalledOnce();
});

test('a tunnel carries what was sent before it opened, and a private name gets none', async () => {
  const allow = ['app.test'];
  const { ask, app } = await rig(allow);
  const tunnel = () =>
    ask([`CONNECT ${app.toUpperCase()} HTTP/1.1`], ['GET / HTTP/1.1', 'Host: inner', CLOSE]);
  expect(await tunnel()).toMatch(/^HTTP\/1.1 403.*leads to 127.0.0.1, which is a private address/s);
  allow.push('localhost');
  expect(await tunnel()).toMatch(/^HTTP\/1.1 200 Connection established.*hello from inner/s);
});

test('a WebSocket can be asked for without a tunnel', async () => {
  const { open, app } = await rig();
  const key = `Sec-WebSocket-Key: ${btoa('0123456789abcdef')}`;
  const socket = open([
    `GET http://${app}/ HTTP/1.1`,
    'Connection: Upgrade',
    'Upgrade: websocket',
    key,
    'Sec-WebSocket-Version: 13',
  ]);
  expect(String(await once(socket, 'data'))).toMatch(/^HTTP\/1.1 101/);
  socket.destroy();
});

test.each([
  [400, ['GET / HTTP/1.1', 'Host: app.test', CLOSE]],
  [400, ['CONNECT *.test:443 HTTP/1.1']],
  [400, ['GET http://*.test/ HTTP/1.1', CLOSE]],
  [431, ['GET http://app.test/ HTTP/1.1', `Cookie: ${'a'.repeat(66_000)}`]],
])('a malformed request gets %d, and no event', async (status, lines) => {
  const { open, blocked } = await rig();
  expect(
    String(
      await once(
        open(lines).on('error', () => {}),
        'data',
      ),
    ),
  ).toMatch(`HTTP/1.1 ${status}`);
  expect(blocked).toEqual([]);
});

test.each([
  ['HTTP_PROXY', (app) => [[`GET http://${app}/ HTTP/1.1`, CLOSE]]],
  ['HTTPS_PROXY', (app) => [[`CONNECT ${app} HTTP/1.1`], ['GET / HTTP/1.1', `Host: ${app}`, CLOSE]]],
])("allowed requests, and no others, go through the user's %s", async (variable, requestsFor) => {
  const { ask, app } = await rig();
  const office = await useHttpProxy(variable);
  expect(await ask(...requestsFor(app))).toMatch('hello from app.test');
  expect(await ask(...requestsFor('other.test:443'))).toMatch('403');
  expect(office.seen).toEqual([expect.stringContaining(app)]);
});

function frame(kind, id, payload) {
  const header = Buffer.of(kind, 0, 0, 0, 0, 0, 0, 0, 0);
  header.writeUInt32BE(id, 1);
  header.writeUInt32BE(payload.length, 5);
  return Buffer.concat([header, payload]);
}

function serve(frames, onConnection = () => {}) {
  const stream = Duplex.from({
    readable: new PassThrough().end(Buffer.concat(frames)),
    writable: new PassThrough().resume(),
  });
  return serveRelay(
    stream.on('error', () => {}),
    { onReady() {}, onConnection },
  );
}

test('a relay cannot make the app hold more than its limits', async () => {
  const opening = (id) => frame(1, id, Buffer.alloc(4));
  await expect(serve([opening(1), ...Array(5).fill(frame(2, 1, Buffer.alloc(65_536)))])).rejects.toThrow(
    'more than it may',
  );
  await expect(serve([frame(2, 1, Buffer.alloc(70_000))])).rejects.toThrow('too long');
  const onConnection = vi.fn();
  await serve(
    Array.from({ length: 600 }, (_, id) => opening(id)),
    onConnection,
  );
  expect(onConnection).toHaveBeenCalledTimes(512);
});
