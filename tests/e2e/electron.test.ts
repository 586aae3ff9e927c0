import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { _electron, type ElectronApplication, type Page } from 'playwright';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { DESKTOP_ORIGIN, imagePath } from '#shared/app/routes';
import { appPaths } from '../../electron/paths';
import { findElectron, requires } from '../support/requires';
import { writeSession } from '../support/sessions/session-folder';

const describeElectron = await requires('electron');

describeElectron('the Electron window', () => {
  let home: string;
  let image: string;
  let app: ElectronApplication;
  let page: Page;

  beforeAll(async () => {
    home = mkdtempSync(join(tmpdir(), 'afterimage-electron-'));
    image = await writeSession(home, 'written');
    await launch();
  });

  async function launch() {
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
    // The shell is whole once the menu is ours.
    await expect
      .poll(() => app.evaluate(({ Menu }) => Boolean(Menu.getApplicationMenu()?.getMenuItemById('record'))))
      .toBe(true);
  }

  const choose = (id) =>
    app.evaluate(({ Menu }, id) => Menu.getApplicationMenu().getMenuItemById(id).click(), id);
  const bounds = () =>
    app.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].getNormalBounds());

  afterAll(async () => {
    await app?.close();
    rmSync(home, { recursive: true, maxRetries: 10 });
  });

  it('lists the sessions that the main process holds, before and after a reload', async () => {
    await page.getByText('Look', { exact: true }).first().waitFor();
    await page.reload();
    await page.getByText('Look', { exact: true }).first().waitFor();
    expect(page.url()).toBe(`${DESKTOP_ORIGIN}/`);
  });

  it.each([
    ['full', 64],
    // Made by the native codec, inside Electron.
    ['thumbnail', 256],
  ])('loads an image as %s', async (variant, expected) => {
    const width = await page.evaluate(
      async (src) => {
        const element = Object.assign(new Image(), { src });
        await element.decode();
        return element.naturalWidth;
      },
      imagePath('written', image, variant),
    );
    expect(width).toBe(expected);
  });

  it('gives the page neither Node nor a second window', async () => {
    expect(await page.evaluate('[typeof require, typeof process]')).toEqual(['undefined', 'undefined']);
    expect(await page.evaluate('window.open("/") === null')).toBe(true);
  });

  it('obeys the menu', async () => {
    await choose('settings');
    await page.getByRole('dialog', { name: 'Settings' }).waitFor();
    await page.keyboard.press('Escape');
  });

  it('lets the page go full screen', async () => {
    await page.evaluate(() => document.documentElement.requestFullscreen());
    expect(await page.evaluate(() => document.fullscreenElement !== null)).toBe(true);
    await page.evaluate(() => document.exitFullscreen());
    await expect
      .poll(() => app.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].isFullScreen()))
      .toBe(false);
  });

  it('saves a download', async () => {
    const path = join(home, 'saved.txt');
    await app.evaluate(({ session }, path) => {
      session.defaultSession.once('will-download', (_event, item) => item.setSavePath(path));
    }, path);
    await page.evaluate(() => {
      const href = URL.createObjectURL(new Blob(['kept'], { type: 'application/octet-stream' }));
      Object.assign(document.createElement('a'), { href, download: 'saved.txt' }).click();
    });
    await expect.poll(() => existsSync(path) && readFileSync(path, 'utf8')).toBe('kept');
  });

  it('opens again where it was closed', async () => {
    await app.evaluate(({ BrowserWindow, screen }) => {
      const { x, y } = screen.getPrimaryDisplay().workArea;
      BrowserWindow.getAllWindows()[0].setPosition(x, y);
    });
    const before = await bounds();
    await app.close();
    await launch();
    expect(await bounds()).toEqual(before);
  });
});
