import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { delimiter, dirname, join } from 'node:path';
import { describe, it } from 'vitest';

export type Requirement =
  'docker' | 'chromium' | 'electron' | 'dockerd' | 'podman' | 'sshd' | 'mount' | 'cluster';
type Describe = (name: string, body: () => void) => void;

/** The headless shell is first: the whole browser draws its own toolbar for each page, which doubles the cost. */
const CHROMIUM_NAMES = [
  'chromium-headless-shell',
  'chromium',
  'chromium-browser',
  'google-chrome',
  'google-chrome-stable',
];

export function findProgram(name: string): string | undefined {
  const folders = (process.env.PATH ?? '').split(delimiter);
  return folders.map((folder) => join(folder, name)).find((path) => existsSync(path));
}

export function findChromium(): string | undefined {
  return [process.env.CHROMIUM_PATH, ...CHROMIUM_NAMES.map(findProgram)].find(
    (path) => path && existsSync(path),
  );
}

/** Looks on disk only, because importing 'electron' starts a download. */
export function findElectron(): string | undefined {
  const root = dirname(createRequire(import.meta.url).resolve('electron/package.json'));
  const pointer = join(root, 'path.txt');
  const name = existsSync(pointer) ? readFileSync(pointer, 'utf8').trim() : 'electron';
  const binary = join(process.env.ELECTRON_OVERRIDE_DIST_PATH ?? join(root, 'dist'), name);
  return existsSync(binary) ? binary : undefined;
}

/** A second engine can disturb a machine's own, so it takes consent as well as root. */
async function checkServer(program: string): Promise<string | undefined> {
  if (!process.env.AFTERIMAGE_TEST_SERVERS)
    return `AFTERIMAGE_TEST_SERVERS=1 has not allowed it to start ${program}`;
  if (process.getuid?.() !== 0) return `only root can start ${program}`;
  return findProgram(program) ? undefined : `there is no ${program} on PATH`;
}

/** Each gives the reason why its requirement is not met, if it is not. */
const CHECKS: Record<Requirement, () => Promise<string | undefined>> = {
  async docker() {
    if (!process.env.DOCKER_HOST) return 'DOCKER_HOST is not set (tests never use a default socket)';
    const { connectEngine } = await import('../../electron/sandbox/docker/engine');
    return connectEngine().then(
      () => undefined,
      (error: Error) => error.message,
    );
  },
  dockerd: () => checkServer('dockerd'),
  podman: () => checkServer('podman'),
  sshd: () => checkServer('sshd'),
  async mount() {
    if (!process.env.AFTERIMAGE_TEST_SERVERS)
      return 'AFTERIMAGE_TEST_SERVERS=1 has not allowed it to mount a disk';
    // Root in a container often may not, so it is tried, in a namespace that ends with the command.
    const { status } = spawnSync('unshare', ['--mount', 'mount', '-t', 'tmpfs', 'tmpfs', '/tmp']);
    return status === 0 ? undefined : 'only root on Linux can mount a tmpfs';
  },
  async cluster() {
    return process.env.AFTERIMAGE_TEST_CLUSTER
      ? undefined
      : 'it runs only under .ci/cluster, which starts a cluster of its own';
  },
  async chromium() {
    return findChromium() ? undefined : 'there is no Chromium at CHROMIUM_PATH or on PATH';
  },
  async electron() {
    if (!findElectron()) return 'the Electron binary is not installed (npx install-electron)';
    const hasDisplay = process.platform !== 'linux' || process.env.DISPLAY || process.env.WAYLAND_DISPLAY;
    return hasDisplay ? undefined : 'there is no display for Electron';
  },
};

/**
 * A `describe` for suites that need something a bare machine lacks. Without it the suite is skipped, and
 * says why; if AFTERIMAGE_TEST_REQUIRE lists it, the suite fails. Keep hooks inside the suite's body.
 *
 *     const describeDocker = await requires('docker');
 */
export async function requires(...requirements: Requirement[]): Promise<Describe> {
  const mandatory = (process.env.AFTERIMAGE_TEST_REQUIRE ?? '').split(',');
  const reasons: string[] = [];
  for (const requirement of requirements) {
    const reason = await CHECKS[requirement]();
    if (!reason) continue;
    if (mandatory.includes(requirement)) {
      return (name) =>
        it(name, () => {
          throw new Error(`AFTERIMAGE_TEST_REQUIRE lists ${requirement}, but ${reason}`);
        });
    }
    reasons.push(reason);
  }
  if (reasons.length === 0) return describe;
  return (name, body) => {
    // Reporters may hide the console output of tests that do not fail.
    process.stderr.write(`Skipped "${name}": ${reasons.join('; ')}\n`);
    describe.skip(name, body);
  };
}
