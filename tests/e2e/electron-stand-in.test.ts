import { createHash } from 'node:crypto';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it, vi } from 'vitest';
import { DESKTOP_ORIGIN } from '#shared/app/routes';
import { LINK_LOST } from '#shared/app/rpc';
import { connect, imageUrl } from '../../renderer/host';
import {
  app,
  BrowserWindow,
  dialog,
  isPrevented,
  Menu,
  protocol,
  session,
} from '../support/electron-stand-in/main';
import { writeSession } from '../support/sessions/session-folder';

vi.mock('electron', () => import('../support/electron-stand-in/main'));

const home = mkdtempSync(join(tmpdir(), 'afterimage-desktop-'));
let image: string;
let window: BrowserWindow;

/** Runs the renderer's own transport in the window's current page. */
function connectPage(onPush = () => {}) {
  vi.stubGlobal('window', window.webContents.page.window);
  vi.stubGlobal('location', new URL(window.webContents.getURL()));
  return connect({ onPush, onLink() {} });
}

beforeAll(async () => {
  vi.stubEnv('AFTERIMAGE_HOME', home);
  vi.stubEnv('DOCKER_HOST', `unix://${join(home, 'no-docker.sock')}`);
  vi.stubEnv('ANTHROPIC_BASE_URL', 'http://127.0.0.1:0');
  image = await writeSession(home, 'written');
  // This process's parent is Vitest, not the launcher.
  const tellLauncher = vi.spyOn(process, 'send').mockReturnValue(true);
  await import('../../out/main/desktop.js');
  await vi.waitFor(() => expect(tellLauncher).toHaveBeenCalledWith('opened', expect.anything()), 30_000);
  tellLauncher.mockRestore();
  [window] = BrowserWindow.all;
});

afterAll(() => rmSync(home, { recursive: true }));

it('starts with one sandboxed window, on its own scheme and under the policy', async () => {
  expect(BrowserWindow.all).toHaveLength(1);
  expect(window.isVisible()).toBe(true);
  expect(window.options.webPreferences).toMatchObject({
    sandbox: true,
    contextIsolation: true,
    nodeIntegration: false,
  });
  expect(app.sandboxed).toBe(true);
  expect(app.paths.get('userData')).toBe(join(home, 'electron'));
  expect(protocol.schemes).toMatchObject([
    { scheme: 'afterimage', privileges: { standard: true, secure: true } },
  ]);

  const page = await protocol.fetch(window.webContents.getURL());
  expect(page.headers.get('content-security-policy')).toContain("script-src 'self';");
  const sources = [...(await page.text()).matchAll(/<script.* src="(.+?)"/g)];
  expect(sources).not.toEqual([]);
  for (const [, source] of sources) {
    const script = await protocol.fetch(new URL(source, window.webContents.getURL()).href);
    expect(script.headers.get('content-type'), source).toContain('text/javascript');
  }
});

it('answers a call that comes through the preload', async () => {
  const { sessions } = await connectPage().call('open', {});
  expect(sessions.map(({ id }) => id)).toContain('written');
});

it('serves an image', async () => {
  connectPage();
  const response = await protocol.fetch(DESKTOP_ORIGIN + imageUrl('written', image, 'full'));
  expect(response.headers.get('content-type')).toBe('image/png');
  expect(
    createHash('sha256')
      .update(Buffer.from(await response.arrayBuffer()))
      .digest('hex'),
  ).toBe(image);
});

it('stores the key as the keyring sealed it', async () => {
  expect(await connectPage().call('setKey', { key: 'test-key' })).toMatchObject({
    source: 'keyring',
    canStore: true,
  });
  expect(readFileSync(join(home, 'key'), 'utf8')).toBe('yek-tset');
});

it('has a menu with the standard roles, whose Open Log imports the file that the dialog names', async () => {
  const { template } = Menu.application;
  expect(template.map(({ role }) => role)).toEqual(
    expect.arrayContaining(['editMenu', 'windowMenu', 'help']),
  );
  const item = (name) =>
    template.find(({ label }) => label === '&File').submenu.find(({ label }) => label === name);
  expect(item('Open Log…').accelerator).toBe('CmdOrCtrl+O');

  const commands = [];
  const page = connectPage((push) => push.type === 'menu' && commands.push(push.command));
  await page.call('open', {});
  const path = join(home, 'body.json');
  writeFileSync(path, JSON.stringify([{ role: 'user', content: 'From the menu' }]));
  const choose = vi.spyOn(dialog, 'showOpenDialog');
  await item('Open Run Folder…').click();
  choose.mockResolvedValueOnce({ canceled: false, filePaths: [path] });
  await item('Open Log…').click();
  item('Record…').click();
  expect(choose.mock.calls.map(([, { properties }]) => properties)).toEqual([
    ['openDirectory'],
    ['openFile'],
  ]);
  await vi.waitFor(() =>
    expect(commands).toEqual([
      { name: 'import', ticket: expect.any(String), label: 'body.json' },
      { name: 'record' },
    ]),
  );

  const [{ ticket }] = commands;
  await expect(page.call('appendImport', { ticket, path: 'a', base64: '' })).rejects.toThrow(
    'takes no upload',
  );
  const report = await page.call('finishImport', { ticket });
  const { sessions } = await page.call('open', {});
  expect(sessions.find(({ id }) => id === report.sessions[0])).toMatchObject({
    readOnly: true,
    origin: { via: 'import', name: 'body.json' },
  });
  expect(readFileSync(path, 'utf8')).toContain('From the menu');
});

it('refuses navigation, new windows and permissions', () => {
  const { webContents } = window;
  const navigate = (url) => isPrevented(webContents, 'will-frame-navigate', { url, isMainFrame: true });
  expect(navigate('https://example.invalid/')).toBe(true);
  expect(navigate(webContents.getURL())).toBe(false);
  expect(isPrevented(webContents, 'will-attach-webview')).toBe(true);
  expect(webContents.onWindowOpen({ url: 'https://example.invalid/' })).toEqual({ action: 'deny' });

  const answer = vi.fn();
  session.defaultSession.onRequest(webContents, 'media', answer);
  expect(answer).toHaveBeenCalledExactlyOnceWith(false);
  expect(session.defaultSession.onCheck(webContents, 'clipboard-read')).toBe(false);
  expect(session.defaultSession.onCheck(webContents, 'fullscreen')).toBe(true);
});

it.each([
  ['another origin', { origin: 'https://example.invalid', parent: null }],
  ['a subframe', { origin: DESKTOP_ORIGIN, parent: {} }],
])('closes a port from %s', async (_name, frame) => {
  window.webContents.page.frame = frame;
  await expect(connectPage().call('open', {})).rejects.toThrow(LINK_LOST);
});

it('reloads after a crash and links up again, but not in a loop', async () => {
  window.webContents.crash();
  await vi.waitUntil(() => window.webContents.page);
  expect(await connectPage().call('open', {})).toHaveProperty('settings');

  const warn = vi.spyOn(dialog, 'showMessageBox');
  window.webContents.crash();
  expect(warn).toHaveBeenCalledOnce();
});

it('holds the exit back until the service has cleaned up', async () => {
  app.emit('window-all-closed');
  app.quit();
  expect(app.exitCode).toBeUndefined();
  await vi.waitFor(() => expect(app.exitCode).toBe(0), 30_000);
});
