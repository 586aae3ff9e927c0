import { spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { appPaths } from '../../../electron/paths';
import { openWindow, sentIn } from '../../support/browser';
import { copyCheckout, run } from '../../support/checkout';
import { BUILD_TIMEOUT_MS, ensureImage } from '../../support/docker';
import { computer, imagesIn } from '../../support/fake-api';
import { useFakeApi } from '../../support/journal';
import { requires } from '../../support/requires';
import { writeLettered } from '../../support/sessions/lettered-session';
import { tempFolder } from '../../support/temp';

const describeInstall = await requires('docker', 'chromium');
const INSTALL = ['install', '--prefer-offline', '--no-audit', '--no-fund'];

/** Each installs from `source` into `folder`, and says where npm put the command and the packages. */
const WAYS = {
  async 'the tarball, globally'(source, folder) {
    symlinkSync(join(appPaths.root, 'node_modules'), join(source, 'node_modules'));
    mkdirSync(join(source, 'out'));
    writeFileSync(join(source, 'out', 'stale.js'), '');
    const { stdout } = await run(source, 'npm', ['pack', '--silent', '--pack-destination', folder]);
    const tarball = join(folder, stdout.trim().split('\n').at(-1));
    await run(folder, 'npm', [...INSTALL, '--global', '--prefix', folder, tarball]);
    const root = join(folder, 'lib/node_modules/afterimage');
    return { command: join(folder, 'bin/afterimage'), root, electron: join(root, 'node_modules/electron') };
  },
  async 'a Git URL, into a project'(source, folder) {
    writeFileSync(join(folder, 'package.json'), '{}');
    await run(folder, 'npm', [...INSTALL, `git+${pathToFileURL(source)}`]);
    const modules = join(folder, 'node_modules');
    return {
      command: join(modules, '.bin/afterimage'),
      root: join(modules, 'afterimage'),
      electron: join(modules, 'electron'),
    };
  },
};

describeInstall('installing outside the checkout', () => {
  beforeAll(ensureImage, BUILD_TIMEOUT_MS);

  describe.each(Object.keys(WAYS))('from %s', (way) => {
    let folder: string;
    let installed: { command: string; root: string; electron: string };

    beforeAll(async () => {
      folder = mkdtempSync(join(tmpdir(), 'afterimage-install-'));
      const source = join(folder, 'source');
      await copyCheckout(source);
      installed = await WAYS[way](source, folder);
      rmSync(source, { recursive: true });
    }, BUILD_TIMEOUT_MS);

    afterAll(() => rmSync(folder, { recursive: true, force: true }));

    function afterimage(args, env = {}) {
      const home = tempFolder();
      return run(home, installed.command, args, { AFTERIMAGE_HOME: home, ...env });
    }

    it('holds the licence, the notices, the tasks and the library, and neither source nor stale files', () => {
      const has = (path) => existsSync(join(installed.root, path));
      expect(
        [
          'LICENSE',
          'resources/tasks/fix-typo.yaml',
          'out/library/budget.mjs',
          'out/library/budget.d.mts',
        ].filter((path) => !has(path)),
      ).toEqual([]);
      expect(['out/stale.js', 'tests', 'renderer'].filter(has)).toEqual([]);
      const notices = readFileSync(join(installed.root, 'out/THIRD-PARTY-NOTICES.txt'), 'utf8');
      for (const part of [
        /^@novnc\/novnc \d/m,
        /Mozilla Public License Version 2\.0/,
        /pako\/LICENSE/,
        /^scheduler \d/m,
        /^dockerode \d/m,
      ]) {
        expect(notices).toMatch(part);
      }
      expect(notices).not.toMatch(/^vitest \d/m);
    });

    it('plans and exports the sample', async () => {
      const { stdout } = await afterimage(['plan', 'sample', '--json']);
      expect(JSON.parse(stdout).turns.length).toBeGreaterThan(3);
      const page = join(tempFolder(), 'sample.html');
      await afterimage(['export', 'sample-remembers', '--no-screenshots', '--out', page]);
      expect(readFileSync(page, 'utf8')).toMatch(/^<!doctype html>/i);
    });

    it('reads the text in a screenshot', async () => {
      const { folder: session } = await writeLettered(tempFolder());
      expect((await afterimage(['find', session, 'X6P9FC'])).stdout).toMatch(/^in image 2;/);
    });

    it('runs a session', async () => {
      const look = { calls: [computer('screenshot')] };
      const api = await useFakeApi({ script: [look, look] });
      const { stdout } = await afterimage(['run', 'Look', '--network', 'off', '--json'], {
        AFTERIMAGE_KEEP_IMAGES: '1',
      });
      expect(JSON.parse(stdout)).toMatchObject({ status: 'finished', turns: 3 });
      expect(imagesIn(api.received[2].body)).toHaveLength(1);
    });

    it('brings the electron package, and without it says how to get it and opens the sample in a browser', async () => {
      // Out of the way, so that nothing is downloaded.
      renameSync(installed.electron, join(folder, 'electron-aside'));
      const env = { ...process.env, AFTERIMAGE_HOME: tempFolder(), DISPLAY: 'unused', NODE_PATH: '' };
      const child = spawn(installed.command, [], { cwd: folder, env });
      onTestFinished(() => child.kill('SIGKILL'));
      const [[reason], [url]] = await Promise.all(
        [child.stderr, child.stdout].map((input) => once(createInterface({ input }), 'line')),
      );
      expect(reason).toMatch(/npm install electron@\d+/);

      const page = await openWindow(url);
      const last = page.getByRole('option', { selected: true });
      expect(await sentIn(last)).toHaveLength(3);
      await last
        .locator('.tile.sent img')
        .first()
        .evaluate((image) => image.decode());
    });
  });
});
