import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { app, protocol, session } from 'electron';
import { messageOf } from '#shared/errors';
import { DESKTOP_SCHEME } from '#shared/routes';
import { Service } from '../service/service';
import { findHome } from '../store/home';
import { serveFile } from '../web/files';
import { confinePages, denyPermissions } from './lockdown';
import { installMenu } from './menu';
import { acceptPorts } from './ports';
import { openVault } from './vault';
import { openWindow } from './window';

async function start(): Promise<void> {
  protocol.registerSchemesAsPrivileged([
    { scheme: DESKTOP_SCHEME, privileges: { standard: true, secure: true, supportFetchAPI: true } },
  ]);
  keepProfileAtHome();
  confinePages();
  await app.whenReady();

  const service = await Service.create({ vault: await openVault() });
  disposeBeforeQuitting(service);
  denyPermissions(session.defaultSession);
  protocol.handle(DESKTOP_SCHEME, (request) => serveFile(service, request));
  acceptPorts(service);
  installMenu(service, await openWindow());
  // The command that launched us serves the app to a browser unless it hears this.
  if (process.connected) process.send?.('opened');
}

/** Holds the exit back until the containers are gone. */
function disposeBeforeQuitting(service: Service): void {
  app.on('will-quit', (event) => event.preventDefault());
  app.once('will-quit', () => service.dispose().then(() => app.exit(0), fail));
}

function keepProfileAtHome(): void {
  const profile = join(findHome().root, 'electron');
  mkdirSync(profile, { recursive: true, mode: 0o700 });
  app.setPath('userData', profile);
}

function fail(error: unknown): void {
  console.error(messageOf(error));
  app.exit(1);
}

// On macOS too: a session should not go on spending with no window to show it.
app.on('window-all-closed', () => app.quit());
// The command that launched us was interrupted, or has died.
process.once('disconnect', () => app.quit());
// Not awaited, because Electron is not ready until this module has finished loading.
start().catch(fail);
