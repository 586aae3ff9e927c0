import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, beforeEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { launchDesktop } from '../../../electron/cli/launch';
import { findElectron } from '../../support/requires';

let folder: string;

beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), 'afterimage-launch-'));
  // Only scripts are started here, and none of them opens it.
  vi.stubEnv('DISPLAY', 'unused');
});

afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
  rmSync(folder, { recursive: true });
});

describe.runIf(process.platform === 'linux')('with a script in place of the binary', () => {
  function pretend(script) {
    writeFileSync(join(folder, 'electron'), `#!${process.execPath}\n${script}`, { mode: 0o755 });
    vi.stubEnv('ELECTRON_OVERRIDE_DIST_PATH', folder);
  }

  it('starts nothing without a display', async () => {
    pretend('process.send("opened")');
    vi.stubEnv('DISPLAY', '');
    vi.stubEnv('WAYLAND_DISPLAY', '');
    expect(await launchDesktop()).toEqual({ opened: false, reason: expect.stringMatching(/no display/) });
  });

  it('gives the exit code of a window that opened', async () => {
    vi.stubEnv('ELECTRON_RUN_AS_NODE', '1');
    pretend(
      'process.send("opened", () => setTimeout(process.exit, 200, process.env.ELECTRON_RUN_AS_NODE ?? 3))',
    );
    expect(await launchDesktop()).toEqual({ opened: true, exitCode: 3 });
  });

  it('hangs up on Ctrl-C, and waits while the window cleans up', async () => {
    const marker = join(folder, 'started');
    pretend(`
      process.on('disconnect', () => setTimeout(process.exit, 300, 4));
      process.send('opened', () => require('fs').writeFileSync(${JSON.stringify(marker)}, ''));`);
    const launch = launchDesktop();
    await vi.waitUntil(() => existsSync(marker), 20_000);
    process.emit('SIGINT');
    process.emit('SIGINT');
    expect(await launch).toEqual({ opened: true, exitCode: 4 });
  });

  it.each([
    [
      'electron: error while loading shared libraries: libnss3.so: cannot open',
      /library libnss3\.so\. Install/,
    ],
    ['[FATAL] Running as root without --no-sandbox is not supported.', /ordinary user/],
    ['[FATAL] The SUID sandbox helper binary was found, but', /mode 4755/],
    ['[ERROR] Missing X server or $DISPLAY', /cannot reach the display/],
    ['Something new', /exit code 9\)\.\nSomething new$/],
  ])('explains a death at start: %s', async (complaint, reason) => {
    pretend(`console.error(${JSON.stringify(complaint)}); process.exit(9)`);
    expect(await launchDesktop()).toEqual({ opened: false, reason: expect.stringMatching(reason) });
  });

  it('names an override that holds no binary', async () => {
    vi.stubEnv('ELECTRON_OVERRIDE_DIST_PATH', folder);
    expect((await launchDesktop()).reason).toMatch(/ELECTRON_OVERRIDE_DIST_PATH/);
  });
});

describe.skipIf(findElectron())('downloading, which happens only where Electron is not installed', () => {
  async function launchWithMirror(answer) {
    const mirror = createServer((_request, response) => answer(response));
    await once(mirror.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => mirror.close().closeAllConnections());
    // The installer prefers npm's settings to its own variable.
    for (const name of Object.keys(process.env)) if (/electron/i.test(name)) vi.stubEnv(name, undefined);
    vi.stubEnv('ELECTRON_MIRROR', `http://127.0.0.1:${mirror.address().port}/`);
    vi.stubEnv('electron_config_cache', folder);
    return launchDesktop();
  }

  it('reports a refusal', async () => {
    const { reason } = await launchWithMirror((response) => response.writeHead(404).end());
    expect(reason).toMatch(/could not be downloaded \(Response code 404.*electron.install\.js/);
  });

  it('gives up on silence', async () => {
    expect((await launchWithMirror(() => {})).reason).toMatch(/nothing arrived for 6 seconds/);
  });

  it('outwaits a slow download, says so, and refuses the wrong bytes', async () => {
    const stderr = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
    const { reason } = await launchWithMirror(async (response) => {
      for (let second = 0; second < 8; second++) {
        response.write(Buffer.alloc(1e6));
        await sleep(1000);
      }
      response.end();
    });
    expect(stderr).toHaveBeenCalledWith(expect.stringMatching(/^Downloading Electron/));
    expect(reason).toMatch(/checksum/);
  });
});
