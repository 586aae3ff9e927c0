import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { basename } from 'node:path';
import { vi } from 'vitest';
import { connectEngine } from '../../../electron/sandbox/docker/engine';
import { ensureImage, testEngine } from '../../support/docker';
import { findProgram } from '../../support/requires';
import { closedPort } from '../../support/site';

/** Short, because the names of the sockets under it are limited to about 100 bytes. */
const shortFolder = () => mkdtempSync('/tmp/engine.');

function removeFolder(folder) {
  const mounts = readFileSync('/proc/mounts', 'utf8').match(new RegExp(`(?<= )${folder}/\\S+`, 'g')) ?? [];
  for (const mount of mounts.reverse()) execFileSync('umount', ['--lazy', mount]);
  rmSync(folder, { recursive: true, force: true });
}

/** An engine that keeps all of its state in `folder`, and can be stopped and started again. */
function privateEngine(folder, program, args, env = {}) {
  const address = `unix://${folder}/engine.sock`;
  let child: ReturnType<typeof spawn> | undefined;
  const connectTo = () => connectEngine({ dockerHost: address });
  return {
    address,
    connect: connectTo,
    pid: () => child.pid,
    async start() {
      let log = '';
      child = spawn(program, [...args, address], {
        env: { ...process.env, ...env },
        stdio: ['ignore', 'ignore', 'pipe'],
      });
      child.stderr.on('data', (chunk) => {
        log += chunk;
      });
      await vi.waitFor(connectTo, { timeout: 60_000, interval: 100 }).catch(() => {
        throw new Error(`${program} did not start:\n${log}`);
      });
    },
    async stop() {
      if (child?.kill()) await once(child, 'exit');
    },
    async dispose() {
      await this.stop();
      removeFolder(folder);
    },
  };
}

/** A new authority, and one certificate that serves both ends of a loopback connection. */
export function writeCertificates(folder) {
  const request = (args) =>
    execFileSync(
      'openssl',
      `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 ${args}`.split(' '),
      { cwd: folder, stdio: 'pipe' },
    );
  request('-subj /CN=authority -keyout ca-key.pem -out ca.pem');
  request(
    '-subj /CN=engine -CA ca.pem -CAkey ca-key.pem -keyout key.pem -out cert.pem ' +
      '-addext subjectAltName=IP:127.0.0.1 -addext extendedKeyUsage=serverAuth,clientAuth',
  );
}

async function listen(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server.address().port;
}

function dockerdArguments(folder) {
  writeFileSync(`${folder}/daemon.json`, '{}');
  return `--config-file ${folder}/daemon.json --pidfile ${folder}/pid --data-root ${folder}/data
    --exec-root ${folder}/exec --containerd-namespace ${basename(folder)}
    --iptables=false --ip-forward=false --ip-masq=false`;
}

export const GATEWAY = '172.17.0.1';

/** An engine with a bridge, in a network namespace that has no route out and ends with the engine. */
export function createBridgedDockerd() {
  const folder = shortFolder();
  const args = `--net dockerd ${dockerdArguments(folder)} --bip ${GATEWAY}/16 --host`;
  return privateEngine(folder, 'unshare', args.split(/\s+/));
}

export async function createDockerd() {
  const folder = shortFolder();
  const port = await closedPort();
  writeCertificates(folder);
  const args = `${dockerdArguments(folder)} --bridge=none
    --tlsverify --tlscacert ${folder}/ca.pem --tlscert ${folder}/cert.pem --tlskey ${folder}/key.pem
    --host tcp://127.0.0.1:${port} --host`;
  return { ...privateEngine(folder, 'dockerd', args.split(/\s+/)), port, certificates: folder };
}

export function createPodman() {
  const folder = shortFolder();
  // By default Podman asks for higher limits than a virtual machine may grant, and the process that
  // watches each exec lingers for five minutes.
  const settings = `[containers]
    default_ulimits = ["nofile=1024:1024", "nproc=4096:4096"]
    [engine]
    exit_command_delay = 0`;
  writeFileSync(`${folder}/containers.conf`, settings);
  const args = `--root ${folder}/data --runroot ${folder}/run --tmpdir ${folder}/tmp --storage-driver overlay
    --network-config-dir ${folder}/networks --cgroup-manager cgroupfs --events-backend file
    system service --time 0`;
  return privateEngine(folder, 'podman', args.split(/\s+/), { CONTAINERS_CONF: `${folder}/containers.conf` });
}

/** Returns what copies the default image from the tests' engine, which is quicker than a build. */
export async function imageCopier() {
  const image = (await testEngine()).docker.getImage(await ensureImage());
  return async ({ docker }) => {
    const progress = await docker.loadImage(await image.get());
    await once(progress.resume(), 'end');
  };
}

/** Stands between a client and a port on loopback, counts what comes back, and can cut the link. */
export async function startLink(target) {
  const sockets = new Set();
  const link = { port: 0, received: 0, cut: () => sockets.forEach((socket) => void socket.destroy()) };
  const server = createServer((near) => {
    const far = connect(target, '127.0.0.1');
    for (const socket of [near, far]) sockets.add(socket.setNoDelay().on('error', () => {}));
    far.on('data', (chunk) => {
      link.received += chunk.length;
    });
    near.pipe(far).pipe(near);
  }).unref();
  link.port = await listen(server);
  return link;
}

/**
 * Makes an `ssh` in `folder` that is the real one with settings of its own. Each connection talks to a
 * real sshd over a pipe, so nothing listens. Only the host "workshop" has a known key.
 */
export function writeSsh(folder) {
  for (const name of ['host', 'user']) {
    execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', `${folder}/${name}`]);
  }
  mkdirSync('/run/sshd', { recursive: true });
  const files = {
    sshd_config: `HostKey ${folder}/host\nAuthorizedKeysFile ${folder}/user.pub\nStrictModes no\nUsePAM yes`,
    known_hosts: `workshop ${readFileSync(`${folder}/host.pub`)}`,
    ssh_config: `ProxyCommand ${findProgram('sshd')} -i -f ${folder}/sshd_config
      IdentityFile ${folder}/user\nUserKnownHostsFile ${folder}/known_hosts`,
    ssh: `#!/bin/sh\nexec ${findProgram('ssh')} -F ${folder}/ssh_config "$@"`,
  };
  for (const [name, content] of Object.entries(files)) {
    writeFileSync(`${folder}/${name}`, `${content}\n`, { mode: 0o700 });
  }
}
