import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { appPaths } from '../../../electron/paths';
import { defaultImage } from '../../../electron/sandbox/image/image';
import config from '../../../packaging/electron-builder';
import { run } from '../../support/checkout';
import { SANDBOX_CONTEXT } from '../../support/docker';
import { writeLettered } from '../../support/sessions/lettered-session';

// The very copies that electron-builder uses.
const cliRequire = createRequire(createRequire(import.meta.url).resolve('electron-builder'));
const builderRequire = createRequire(cliRequire.resolve('app-builder-lib'));
const asar = builderRequire('@electron/asar');
const { FuseV1Options, getCurrentFuseWire } = builderRequire('@electron/fuses');
const { validateConfiguration } = builderRequire('./util/config/config');
const { SENTINEL } = builderRequire('@electron/fuses/dist/constants');

it("fits electron-builder's schema, which does refuse a wrong key", async () => {
  await expect(validateConfiguration(config, {})).resolves.toBeUndefined();
  await expect(validateConfiguration({ ...config, win: { tagret: 'nsis' } }, {})).rejects.toThrow(/win/);
});

describe.runIf(process.platform === 'linux')('packaging around a file that holds only fuses', () => {
  let folder: string;
  let app: string;

  function pack(arch) {
    const options = [`-c.electronDist=${join(folder, 'electron')}`, `-c.directories.output=${folder}`];
    const cli = cliRequire.resolve('../cli.js');
    const args = [
      cli,
      '--config',
      'packaging/electron-builder.ts',
      '--linux',
      'dir',
      `--${arch}`,
      ...options,
    ];
    return run(appPaths.root, process.execPath, args, { NO_UPDATE_NOTIFIER: '1' });
  }

  beforeAll(async () => {
    folder = mkdtempSync(join(tmpdir(), 'afterimage-packaged-'));
    mkdirSync(join(folder, 'electron', 'resources'), { recursive: true });
    // Version 1 of the wire, with eight fuses as Electron ships them.
    writeFileSync(join(folder, 'electron', 'electron'), `${SENTINEL}\x01\x0810110001`);
    await pack(process.arch);
    app = join(folder, process.arch === 'x64' ? 'linux-unpacked' : `linux-${process.arch}-unpacked`);
  }, 600_000);

  afterAll(() => rmSync(folder, { recursive: true }));

  it('flips the fuses', async () => {
    const wire = await getCurrentFuseWire(join(app, 'afterimage-desktop'));
    const on = Object.keys(wire).filter((fuse) => wire[fuse] === '1'.charCodeAt(0));
    expect(on.map((fuse) => FuseV1Options[fuse])).toEqual([
      'EnableEmbeddedAsarIntegrityValidation',
      'OnlyLoadAppFromAsar',
    ]);
  });

  it('leaves the sandbox, the codec and the notices as real files', async () => {
    const unpacked = join(app, 'resources', 'app.asar.unpacked');
    expect(await defaultImage(join(unpacked, 'resources', 'sandbox'))).toBe(
      await defaultImage(SANDBOX_CONTEXT),
    );
    const files = asar.listPackage(join(app, 'resources', 'app.asar'));
    const native = files.filter((file) => file.endsWith('.node'));
    expect(native).not.toEqual([]);
    for (const file of native)
      expect([file, existsSync(join(unpacked, file))]).toEqual([
        expect.stringContaining('@napi-rs/image-'),
        true,
      ]);
    expect(files.filter((file) => /^\/(tests|renderer|node_modules\/(electron|react))$/.test(file))).toEqual(
      [],
    );
    expect(readFileSync(join(app, 'resources', 'LICENSE.txt'), 'utf8')).toMatch(/^MIT License/);
    expect(readFileSync(join(app, 'resources', 'THIRD-PARTY-NOTICES.txt'), 'utf8')).toContain('@novnc/novnc');
  });

  it('holds all that the code needs, and finds the sample beside the archive', async () => {
    // Node cannot read an archive, so a folder takes its name.
    const root = join(app, 'resources', 'app.asar');
    asar.extractAll(root, `${root}.folder`);
    renameSync(root, `${root}.file`);
    renameSync(`${root}.folder`, root);
    rmSync(join(root, 'resources'), { recursive: true });

    const page = join(folder, 'sample.html');
    const args = [join(root, 'out/main/cli.js'), 'export', 'sample', '--no-screenshots', '--out', page];
    await run(folder, process.execPath, args, { AFTERIMAGE_HOME: join(folder, 'home') });
    expect(readFileSync(page, 'utf8')).toMatch(/^<!doctype html>/i);

    const home = join(folder, 'home');
    await writeLettered(home);
    const find = [join(root, 'out/main/cli.js'), 'find', 'lettered', 'X6P9FC'];
    expect((await run(folder, process.execPath, find, { AFTERIMAGE_HOME: home })).stdout).toMatch(
      /^in image 2;/,
    );

    const { dependencies } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
    const imports = Object.keys(dependencies).map((name) => `import '${name}';`);
    await run(root, process.execPath, ['--input-type=module', '--eval', imports.join('')]);
  });

  it('refuses an architecture whose codec is not installed', async () => {
    const { stdout } = await pack(process.arch === 'x64' ? 'arm64' : 'x64').catch((error) => error);
    expect(stdout).toMatch(/@napi-rs\/image is not installed for linux-/);
  });
});
