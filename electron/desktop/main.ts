import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { app, type BrowserWindow, dialog, protocol, session } from 'electron';
import type { MenuCommand } from '#shared/app/menu';
import { noticesBetween } from '#shared/app/notices';
import { DESKTOP_SCHEME } from '#shared/app/routes';
import { messageOf } from '#shared/errors';
import { SIGNALS } from '../cli/signals';
import { Service } from '../service/service';
import { findHome, OWNER_ONLY } from '../store/home';
import { loadSettings } from '../store/settings';
import { serveFile } from '../web/files';
import { handleDownloads } from './downloads';
import { introduceApp } from './identity';
import { followSessions } from './listing';
import { confinePages, denyPermissions } from './lockdown';
import { installContextMenu, installMenu } from './menu';
import { notify } from './notifications';
import { acceptPorts } from './ports';
import { askBeforeQuitting, isQuitting, quitWithoutAsking } from './quitting';
import { adoptSystemProxy } from './system-proxy';
import { openVault } from './vault';
import { openWindow, reveal } from './window';

async function start(): Promise<void> {
  keepProfileAtHome();
  // The lock is the profile's, so there is one window for each data folder.
  if (!app.requestSingleInstanceLock()) {
    console.log('Afterimage is already open.');
    await tellLauncher();
    return app.exit(0);
  }
  protocol.registerSchemesAsPrivileged([
    { scheme: DESKTOP_SCHEME, privileges: { standard: true, secure: true, supportFetchAPI: true } },
  ]);
  confinePages();
  await app.whenReady();
  introduceApp();
  // Not sooner, or Electron's own handlers would replace these, and a signal would raise the question.
  for (const signal of SIGNALS) process.on(signal, quitWithoutAsking);

  // Not awaited: finding a proxy can take seconds, and no request is made before a person asks for one.
  loadSettings(findHome())
    .then(({ baseUrl }) => adoptSystemProxy(session.defaultSession, baseUrl))
    .catch(console.error);
  const service = await Service.create({ vault: openVault() });
  disposeBeforeQuitting(service);
  denyPermissions(session.defaultSession);
  protocol.handle(DESKTOP_SCHEME, (request) => serveFile(service, request));
  acceptPorts(service);
  await Promise.all([attend(service, await openWindow()), tellLauncher()]);
}

/** Gives the window all that is native: menus, downloads, notifications and the question before quitting. */
async function attend(service: Service, window: BrowserWindow): Promise<void> {
  function send(command: MenuCommand): void {
    reveal(window);
    service.broadcast({ type: 'menu', command });
  }
  installMenu(service, window, send);
  installContextMenu(window);
  handleDownloads(window);
  app.on('second-instance', () => reveal(window));
  window.on('focus', () => window.flashFrame(false));
  const listing = await followSessions(service, (before, after) => {
    for (const notice of noticesBetween(before, after)) notify(notice, window, send);
  });
  askBeforeQuitting(service, window, listing);
}

/** The command that launched us serves the app to a browser unless it hears this. */
function tellLauncher(): Promise<unknown> {
  return new Promise((resolve) => (process.connected ? process.send?.('opened', resolve) : resolve(null)));
}

/** Holds the exit back until the containers are gone. */
function disposeBeforeQuitting(service: Service): void {
  app.on('will-quit', (event) => event.preventDefault());
  app.once('will-quit', () => service.dispose().then(() => app.exit(0), fail));
}

function keepProfileAtHome(): void {
  const profile = join(findHome().root, 'electron');
  mkdirSync(profile, { recursive: true, mode: OWNER_ONLY.folder });
  app.setPath('userData', profile);
  app.setPath('sessionData', profile);
}

function fail(error: unknown): void {
  console.error(messageOf(error));
  app.exit(1);
}

// On macOS too: a session should not go on spending with no window to show it.
app.on('window-all-closed', () => app.quit());
// The command that launched us was interrupted, or has died.
process.once('disconnect', quitWithoutAsking);
// Not awaited, because Electron is not ready until this module has finished loading.
start().catch((error: unknown) => {
  // Closing a window that is still loading fails the start, and the quit is then under way.
  if (isQuitting()) return;
  // An installed app has no terminal to complain to.
  if (app.isPackaged) dialog.showErrorBox('Afterimage cannot start', messageOf(error));
  fail(error);
});
