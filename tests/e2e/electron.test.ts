import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { _electron, type ElectronApplication, type Page } from 'playwright';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { DESKTOP_ORIGIN, imagePath } from '#shared/routes';
import { appPaths } from '../../electron/paths';
import { findElectron, requires } from '../support/requires';
import { writeSession } from '../support/session-folder';

const describeElectron = await requires('electron');

describeElectron('the Electron window', () => {
  let home: string;
  let image: string;
  let app: ElectronApplication;
  let page: Page;

  beforeAll(async () => {
    home = mkdtempSync(join(tmpdir(), 'afterimage-electron-'));
    image = await writeSession(home, 'written');
    app = await _electron.launch({
      executablePath: findElectron(),
      args: [appPaths.root, '--password-store=basic', '--use-mock-keychain'],
      chromiumSandbox: true,
      env: {
        ...process.env,
        AFTERIMAGE_HOME: home,
        DOCKER_HOST: `unix://${join(home, 'no-docker.sock')}`,
        ANTHROPIC_BASE_URL: 'http://127.0.0.1:0',
      },
    });
    page = await app.firstWindow();
  });

  afterAll(async () => {
    await app?.close();
    rmSync(home, { recursive: true });
  });

  it('lists the sessions that the main process holds, before and after a reload', async () => {
    await page.getByText('Look', { exact: true }).first().waitFor();
    await page.reload();
    await page.getByText('Look', { exact: true }).first().waitFor();
    expect(page.url()).toBe(`${DESKTOP_ORIGIN}/`);
  });

  it('loads an image', async () => {
    const width = await page.evaluate(
      async (src) => {
        const element = Object.assign(new Image(), { src });
        await element.decode();
        return element.naturalWidth;
      },
      imagePath('written', image, 'full'),
    );
    expect(width).toBe(64);
  });

  it('gives the page neither Node nor a second window', async () => {
    expect(await page.evaluate('[typeof require, typeof process]')).toEqual(['undefined', 'undefined']);
    expect(await page.evaluate('window.open("/") === null')).toBe(true);
  });
});
