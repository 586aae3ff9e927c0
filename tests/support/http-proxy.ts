import { execFileSync } from 'node:child_process';
import { createServer, request } from 'node:http';
import { connect } from 'node:net';
import { createServer as createTlsServer } from 'node:tls';
import { onTestFinished, vi } from 'vitest';
import { listen } from './site';

function join(socket, port) {
  const far = connect(port, '127.0.0.1');
  for (const end of [socket, far]) end.on('error', () => {});
  socket.pipe(far).pipe(socket);
}

/** An office's proxy, which wants a login and reaches only this machine. `variable` is set to it. */
export async function useHttpProxy(variable, login = 'ann:p%40ss') {
  const seen = [];
  const admits = ({ method, url, headers }) => {
    seen.push(`${method} ${url}`);
    return headers['proxy-authorization'] === `Basic ${btoa('ann:p@ss')}`;
  };
  const server = createServer((incoming, response) => {
    if (!admits(incoming)) return void response.writeHead(407).end();
    const { port, pathname, search } = new URL(incoming.url);
    const { method, headers } = incoming;
    const onward = request({ host: '127.0.0.1', port, path: pathname + search, method, headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    );
    incoming.pipe(onward.on('error', () => response.destroy()));
  });
  server.on('connect', (incoming, socket) => {
    if (!admits(incoming)) return void socket.end('HTTP/1.1 407 Proxy Authentication Required\r\n\r\n');
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    join(socket, Number(incoming.url.split(':').at(-1)));
  });
  const host = `127.0.0.1:${await listen(server)}`;
  for (const name of ['http_proxy', 'https_proxy', 'no_proxy', 'NO_PROXY']) vi.stubEnv(name, undefined);
  vi.stubEnv(variable, `http://${login}@${host}`);
  onTestFinished(() => vi.unstubAllEnvs());
  return { seen, origin: `http://${host}` };
}

/** An https address for a local http server. Its certificate is self-signed. */
export async function behindTls(url) {
  const flags = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost -keyout -';
  const pem = execFileSync('openssl', flags.split(' '), { stdio: 'pipe' });
  const server = createTlsServer({ key: pem, cert: pem }, (socket) =>
    join(socket, Number(new URL(url).port)),
  );
  return `https://127.0.0.1:${await listen(server)}`;
}
