import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { answeringServer, proxyTo, QUESTION, rawServer, sendJson, turnsIn } from './rig';

/** A request whose both ends the test holds. */
async function inFlight(firstBytes, { end }) {
  const upstream = await rawServer();
  const proxy = await proxyTo(upstream.url);
  const client = proxy.open().on('error', () => {});
  client[end ? 'end' : 'write'](firstBytes);
  const [incoming, response] = await once(upstream.server, 'request');
  return { proxy, client, incoming, response };
}

const closing = (stream) => new Promise((resolve) => stream.on('error', () => {}).on('close', resolve));

test('bytes, status and headers pass both ways as they are, but for those of the hop', async () => {
  const [up, down] = [randomBytes(300_000), randomBytes(300_000)];
  const answered = ['X-Odd', 'café', 'Set-Cookie', 'a=1', 'set-cookie', 'b=2', 'Content-Length', '300000'];
  const upstream = await answeringServer((response) => {
    response.sendDate = false;
    response.writeHead(418, 'Short And Stout', [...answered, 'Connection', 'x-hop', 'X-Hop', '1']).end(down);
  });
  const proxy = await proxyTo(`${upstream.url}/gateway/`);
  const sent = ['X-API-Key', 'k', 'X-Twice', 'é', 'x-twice', '2', 'Content-Length', '300000'];
  const hop = ['Host', 'localhost', 'Connection', 'x-hop, content-length', 'X-Hop', '1', 'TE', 'trailers'];

  const answer = await proxy.send({ method: 'PUT', path: '/v1/a%2Fb?x=%20', headers: [...sent, ...hop] }, up);

  const [seen] = upstream.seen;
  expect(seen).toMatchObject({ method: 'PUT', url: '/gateway/v1/a%2Fb?x=%20' });
  expect(seen.rawHeaders).toEqual([
    'Host',
    `127.0.0.1:${upstream.port}`,
    ...sent,
    'Connection',
    'keep-alive',
  ]);
  expect(seen.body.equals(up)).toBe(true);
  expect(answer).toMatchObject({ statusCode: 418, statusMessage: 'Short And Stout' });
  expect(answer.rawHeaders).toEqual([...answered, 'Connection', 'keep-alive']);
  expect(answer.body.equals(down)).toBe(true);
});

test.each([
  ['HEAD', 200],
  ['GET', 204],
  ['GET', 304],
])('%s with status %i passes without a body', async (method, status) => {
  const upstream = await answeringServer((response) => response.writeHead(status, { etag: 'a' }).end());
  const answer = await (await proxyTo(upstream.url)).send({ method }, '');
  expect([answer.statusCode, answer.headers.etag, answer.body.length]).toEqual([status, 'a', 0]);
  expect(Object.keys(upstream.seen[0].headers)).toEqual(['host', 'connection']);
});

test('a chunked body stays a body under a method that seldom has one', async () => {
  const upstream = await answeringServer();
  const proxy = await proxyTo(upstream.url);
  await proxy.send({ method: 'DELETE', headers: { 'transfer-encoding': 'chunked' } }, 'body');
  expect(upstream.seen.map(({ body }) => String(body))).toEqual(['body']);
});

test('each chunk arrives before the next is written, in both directions', async () => {
  const { client, incoming, response } = await inFlight('one', { end: false });
  expect(String(await once(incoming, 'data'))).toBe('one');
  client.end('two');
  expect(String(await once(incoming, 'data'))).toBe('two');

  response.flushHeaders();
  const [answer] = await once(client, 'response');
  for (const chunk of ['three', 'four']) {
    response.write(chunk);
    expect(String(await once(answer, 'data'))).toBe(chunk);
  }
});

test.each(['up', 'down'])('a reader that stalls holds the writer back, going %s', async (direction) => {
  const { client, incoming, response } = await inFlight('', { end: direction === 'down' });
  const writer = direction === 'up' ? client : response;
  response.flushHeaders();
  const [answer] = await once(client, 'response');
  const megabyte = Buffer.alloc(2 ** 20);
  let written = 0;
  do {
    writer.write(megabyte);
    written++;
  } while (written < 200 && (await Promise.race([once(writer, 'drain'), sleep(300)])));

  expect(written).toBeLessThan(100);
  writer.end();
  expect((await buffer(direction === 'up' ? incoming : answer)).length).toBe(written * 2 ** 20);
});

test.each(['while sending', 'while waiting', 'while reading'])(
  'a client that leaves %s is gone for the upstream too',
  async (moment) => {
    const end = moment !== 'while sending';
    const { proxy, client, incoming, response } = await inFlight(JSON.stringify(QUESTION), { end });
    await once(
      incoming.on('error', () => {}),
      end ? 'data' : 'readable',
    );
    if (moment === 'while reading') {
      response.write('event: ping\n');
      (await once(client, 'response'))[0].on('error', () => {});
    }
    client.destroy();
    await closing(response);
    expect((await proxy.recorded()).map(turnsIn)).toEqual(end ? [['request', 'request_failed']] : []);
  },
);

test('a stream that is cut upstream is cut for the client, after what had come', async () => {
  const { client, response } = await inFlight(JSON.stringify(QUESTION), { end: true });
  response.write('half', () => response.destroy());
  const [answer] = await once(client, 'response');
  let text = '';
  await closing(answer.on('data', (chunk) => (text += chunk)));
  expect({ text, complete: answer.complete }).toEqual({ text: 'half', complete: false });
});

test('an answer that comes before the request has ended is delivered', async () => {
  const { proxy, client, response } = await inFlight('{', { end: false });
  sendJson(response, { type: 'error' }, 413);
  const [answer] = await once(client, 'response');
  expect([answer.statusCode, String(await buffer(answer))]).toEqual([413, '{"type":"error"}']);
  client.destroy();
  expect(await proxy.recorded()).toEqual([]);
});

test('a redirect is passed on and not followed', async () => {
  const other = await answeringServer();
  const upstream = await answeringServer((response) =>
    response.writeHead(307, { location: other.url }).end(),
  );
  const answer = await (await proxyTo(upstream.url)).send();
  expect([answer.statusCode, answer.headers.location, other.seen]).toEqual([307, other.url, []]);
});

test.each([
  ['hangs up', ''],
  ['does not speak HTTP', 'hello\r\n\r\n'],
  ['gives a status that cannot be written', 'HTTP/1.1 099 Odd\r\ncontent-length: 0\r\n\r\n'],
  ['switches protocols unasked', 'HTTP/1.1 101 OK\r\nconnection: upgrade\r\nupgrade: x\r\n\r\n'],
])('an upstream that %s gives a 502 that the SDK can read', async (_, bytes) => {
  const upstream = await answeringServer((response) => response.socket.end(bytes));
  const proxy = await proxyTo(upstream.url);
  await expect(proxy.client().messages.create(QUESTION)).rejects.toMatchObject({
    status: 502,
    error: { type: 'error', error: { type: 'api_error', message: expect.stringContaining(upstream.url) } },
  });
  expect((await proxy.recorded()).map(turnsIn)).toEqual([['request', 'request_failed']]);
  expect(proxy.problems).toEqual([expect.stringContaining('got no answer')]);
});

test('an upstream that has stopped gives a 502, also to a large request', async () => {
  const upstream = await rawServer();
  const proxy = await proxyTo(upstream.url);
  await once(upstream.server.close(), 'close');
  const messages = [{ role: 'user', content: 'word '.repeat(2_000_000) }];
  await expect(proxy.client().messages.create({ ...QUESTION, messages })).rejects.toThrow(
    /502.*ECONNREFUSED/,
  );
});
