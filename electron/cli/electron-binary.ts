import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { mkdtemp, readdir, rm, stat } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import manifest from '#package' with { type: 'json' };
import { messageOf } from '#shared/errors';
import { plural } from '#shared/format';
import { note } from './output';

const POLL_MS = 250;
const REPORT_EVERY_BYTES = 20e6;
const PROXY_VARIABLE = /^https?_proxy$/i;

/** How many quiet seconds end a download. */
export interface DownloadLimits {
  /** Few, so that a machine with no network soon gets the app in a browser. */
  firstByte: number;
  nextByte: number;
}

export function hasDisplay(): boolean {
  return process.platform !== 'linux' || Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY);
}

/** The command that lets Electron's sandbox start where, as on Ubuntu 24.04, AppArmor denies it a namespace. */
export function sandboxRepair(folder: string): string {
  const helper = `'${join(folder, 'chrome-sandbox').replaceAll("'", `'\\''`)}'`;
  return `sudo chown root:root ${helper} && sudo chmod 4755 ${helper}`;
}

/** The path of Electron's binary, downloaded if need be. Importing 'electron' would do so with no time limit. */
export async function obtainElectron(limits: DownloadLimits): Promise<string> {
  const folder = packageFolder();
  const override = process.env.ELECTRON_OVERRIDE_DIST_PATH;
  const binary = (): string => join(override ?? join(folder, 'dist'), binaryName(folder));
  if (existsSync(binary())) return binary();
  if (override) throw new Error(`There is no ${binary()}. Correct or unset ELECTRON_OVERRIDE_DIST_PATH.`);

  const scratch = await mkdtemp(join(tmpdir(), 'afterimage-electron-'));
  try {
    await install(folder, scratch, limits);
    return binary();
  } catch (error) {
    throw new Error(
      `Electron could not be downloaded (${messageOf(error)}). ` +
        `For the window, run \`node "${join(folder, 'install.js')}"\` on Node 22.12 or later, ` +
        'with ELECTRON_MIRROR set if GitHub is out of reach, or ELECTRON_GET_USE_PROXY=1 and HTTPS_PROXY behind a proxy.',
    );
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

function packageFolder(): string {
  try {
    return dirname(createRequire(import.meta.url).resolve('electron/package.json'));
  } catch {
    const major = /\d+/.exec(manifest.peerDependencies.electron)?.[0];
    throw new Error(
      `The electron package is not installed. For the window, run \`npm install electron@${major}\` where you installed Afterimage, with -g if you used it then.`,
    );
  }
}

function binaryName(folder: string): string {
  const pointer = join(folder, 'path.txt');
  return existsSync(pointer) ? readFileSync(pointer, 'utf8').trim() : 'electron';
}

/** Electron's installer reports nothing, so its progress is read from the files that it writes. */
async function install(folder: string, scratch: string, limits: DownloadLimits): Promise<void> {
  // Without this, the installer ignores HTTPS_PROXY and NO_PROXY.
  const proxying = Object.keys(process.env).some((name) => PROXY_VARIABLE.test(name)) && {
    ELECTRON_GET_USE_PROXY: '1',
  };
  const installer = spawn(process.execPath, ['--no-warnings', join(folder, 'install.js')], {
    env: { ...process.env, ...proxying, TMPDIR: scratch, TEMP: scratch, ELECTRON_GET_NO_PROGRESS: '1' },
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const ended = Promise.all([text(installer.stderr), once(installer, 'close')]);
  let [written, reported, movedAt] = [0, 0, Date.now()];

  while (!(await Promise.race([ended, sleep(POLL_MS)]))) {
    const [downloaded, unpacked] = await Promise.all([sizeOf(scratch), sizeOf(join(folder, 'dist'))]);
    if (downloaded + unpacked !== written) [written, movedAt] = [downloaded + unpacked, Date.now()];
    if (downloaded > reported) {
      note(`Downloading Electron, on this first start only: ${Math.round(downloaded / 1e6)} MB`);
      reported = downloaded + REPORT_EVERY_BYTES;
    }
    const seconds = reported > 0 ? limits.nextByte : limits.firstByte;
    if (Date.now() - movedAt > seconds * 1000) {
      installer.kill('SIGKILL');
      await ended;
      throw new Error(`nothing arrived for ${plural(seconds, 'second')}`);
    }
  }
  const [complaints] = await ended;
  if (installer.exitCode !== 0)
    throw new Error(/^\w*Error.*?: (.+)/m.exec(complaints)?.[1] ?? 'its installer failed');
}

/** The installer moves files as it goes, so one that is missing counts as empty. */
async function sizeOf(folder: string): Promise<number> {
  let total = 0;
  for (const name of await readdir(folder, { recursive: true }).catch(() => [])) {
    const entry = await stat(join(folder, name)).catch(() => undefined);
    if (entry?.isFile()) total += entry.size;
  }
  return total;
}
