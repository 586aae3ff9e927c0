import { app, protocol, session } from 'electron';
import { messageOf } from '#shared/errors';
import { DESKTOP_SCHEME } from '#shared/routes';
import { Service } from '../service/service';
import { serveFile } from '../web/files';
import { confinePages, denyPermissions } from './lockdown';
import { acceptPorts } from './ports';
import { openVault } from './vault';
import { openWindow } from './window';

async function start(): Promise<void> {
  await app.whenReady();
  const service = await Service.create({ vault: await openVault() });
  disposeBeforeQuitting(service);
  denyPermissions(session.defaultSession);
  protocol.handle(DESKTOP_SCHEME, (request) => serveFile(service, request));
  acceptPorts(service);
  await openWindow();
  // The command that launched us serves the app to a browser unless it hears this.
  if (process.connected) process.send?.('opened');
}

/** Holds the exit back until the containers are gone. */
function disposeBeforeQuitting(service: Service): void {
  let disposal: Promise<void> | undefined;
  app.on('will-quit', (event) => {
    event.preventDefault();
    disposal ??= service.dispose().then(() => app.exit(0), fail);
  });
}

function fail(error: unknown): void {
  console.error(messageOf(error));
  app.exit(1);
}

protocol.registerSchemesAsPrivileged([
  { scheme: DESKTOP_SCHEME, privileges: { standard: true, secure: true, supportFetchAPI: true } },
]);
confinePages();
// On macOS too: a session should not go on spending with no window to show it.
app.on('window-all-closed', () => app.quit());
// The command that launched us was interrupted, or has died.
process.once('disconnect', () => app.quit());
// Not awaited, because Electron is not ready until this module has finished loading.
start().catch(fail);
