import { createHash } from 'node:crypto';
import { createServer } from 'node:net';
import { networkInterfaces } from 'node:os';
import { expect, onTestFinished, test, vi } from 'vitest';
import { proxyEnvironment } from '../../../electron/sandbox/network/environment';
import { Gateway } from '../../../electron/sandbox/network/gateway';
import { ensureImage, startSandbox, testBackend, testEngine } from '../../support/docker';
import { requires } from '../../support/requires';
import { until } from '../../support/service';
import { closedPort, listen, useSite } from '../../support/site';

const hasIpv6 = Object.values(networkInterfaces())
  .flat()
  .some(({ address }) => address === '::1');
const describeDocker = await requires('docker');

/** A real desktop with no network. Every allowed name leads to this machine's loopback. */
async function desktopWith(lists) {
  for (const name of ['http_proxy', 'https_proxy', 'HTTP_PROXY', 'HTTPS_PROXY']) vi.stubEnv(name, undefined);
  const reach = { network: false, ...lists };
  const sandbox = await startSandbox({ env: proxyEnvironment(reach) });
  onTestFinished(() => sandbox.remove().finally(() => vi.unstubAllEnvs()));
  const [blocked, problems] = [new Set(), []];
  const options = {
    reach: () => reach,
    lookup: async () => ['127.0.0.1'],
    onBlocked: ({ host }) => blocked.add(host),
    onProblem: (text) => problems.push(text),
  };
  const gateway = await Gateway.open(sandbox, options);
  const run = async (command) => (await sandbox.helper.call('run', { command, seconds: 90 })).output.trim();
  return { gateway, reach, run, blocked, problems };
}

describeDocker('a desktop with no network', () => {
  test('reaches forwarded ports, under load and after its relay is ended', async () => {
    const { port } = await useSite();
    const late = await closedPort();
    const counter = await listen(
      createServer({ allowHalfOpen: true }, (socket) => {
        let bytes = 0;
        socket.on('data', ({ length }) => (bytes += length)).on('end', () => socket.end(`${bytes} bytes`));
      }),
    );
    let flooded = 0;
    const flood = await listen(
      createServer((socket) => {
        const pour = (error?) =>
          error ||
          socket.write(Buffer.alloc(65_536), (failed) => {
            flooded += 65_536;
            pour(failed);
          });
        socket.on('error', () => {});
        pour();
      }),
    );
    const { run, problems } = await desktopWith({ forward: [port, late, counter, flood] });

    // This connection is never read, and must hold up neither the others nor our memory.
    await run(`exec 7</dev/tcp/127.0.0.1/${flood}`);
    expect(await run(`curl -s localhost:${port}`)).toBe(`hello from localhost:${port}`);
    const hash = createHash('sha256').update(Buffer.alloc(30e6, 'abcdefg')).digest('hex');
    expect(
      await run(`curl -s 127.0.0.1:${port}/bytes/30000000 | curl -s --data-binary @- localhost:${port}`),
    ).toBe(hash);
    const many = `curl -s -Z --parallel-immediate --parallel-max 300 -H 'Connection: close' 'localhost:${port}/[1-600]'`;
    expect(await run(`${many} 2>/dev/null | grep -o hello | wc -l`)).toBe('600');
    expect(await run(`head -c 1000000 /dev/zero | socat -t 30 - TCP:localhost:${counter}`)).toBe(
      '1000000 bytes',
    );
    expect(flooded).toBeGreaterThan(0);
    expect(flooded).toBeLessThan(64e6);

    await run(`curl -s localhost:${late}; curl -s localhost:${late}`);
    expect(problems).toEqual([expect.stringContaining(`localhost:${late}, but nothing listens`)]);
    await useSite({ port: late, host: hasIpv6 ? '::1' : '127.0.0.1' });
    expect(await run(`curl -s localhost:${late}`)).toMatch('hello');

    await run("pkill -f 'import sys; exec'");
    expect(await run(`curl -s --retry 9 --retry-all-errors localhost:${port}`)).toMatch('hello');
  }, 120_000);

  test('takes its ports from a relay that was left behind, and says why a low one is refused', async () => {
    const [{ docker }, backend] = [await testEngine(), await testBackend()];
    const container = await docker.createContainer({
      Image: await ensureImage(),
      Cmd: ['sleep', '120'],
      HostConfig: { NetworkMode: 'none', Sysctls: { 'net.ipv4.ip_unprivileged_port_start': '1024' } },
    });
    onTestFinished(() => container.remove({ force: true }));
    await container.start();
    const connect = (command) => backend.exec(container.id, command);
    const onProblem = vi.fn();
    const forwarding = (port) =>
      Gateway.open({ connect, isDisconnected: true }, { reach: () => ({ forward: [port] }), onProblem });

    await forwarding(3000);
    await forwarding(3000);
    expect(onProblem).not.toHaveBeenCalled();
    await expect(forwarding(80)).rejects.toThrow('keeps the ports under 1024 for root');
  }, 60_000);

  test('reaches allowed hosts alone, from the shell and from Firefox', async () => {
    const [site, local] = [await useSite(), await useSite()];
    const app = `www.app.test:${site.port}`;
    const allow = ['*.app.test', `127.0.0.1:${site.port}`];
    const { run, blocked, reach, gateway } = await desktopWith({ allow });

    expect(await run(`curl -s ${app}; curl -s --proxytunnel ${app}`)).toBe(`hello from ${app}`.repeat(2));
    const fetching = `import urllib.request as r; print(r.urlopen('http://${app}').read())`;
    expect(await run(`python3 -c "${fetching}"`)).toMatch('hello');
    const other = `other.test:${site.port}`;
    expect(await run(`curl -s ${other}`)).toMatch(`${other} is not among the hosts`);
    reach.allow.push(other);
    expect(await run(`curl -s ${other}`)).toMatch('hello');
    reach.allow.push(`localhost:${local.port}`);
    gateway.refresh();
    expect(await run(`curl -s --retry 9 --retry-all-errors localhost:${local.port}`)).toMatch('hello');

    await run(
      `firefox-esr http://${app}/page http://localhost:${local.port}/page http://shop.test/ &>/dev/null &`,
    );
    await until(() => [site, local].every(({ seen }) => seen.some((url) => url.endsWith('/heard-ping'))));
    await until(() => blocked.has('shop.test'));
    expect([...blocked]).toEqual([other, 'shop.test']);
  }, 180_000);
});
