import { app } from 'electron';
import { appPaths } from '../paths';
import { APP_ID } from './app-id';

/** Tells the system our name and icon. Started from npm, we would otherwise pass for Electron. */
export function introduceApp(): void {
  // Windows shows a notification only under an id that a shortcut has registered, or a program's path.
  if (process.platform === 'win32') app.setAppUserModelId(app.isPackaged ? APP_ID : process.execPath);
  if (!app.isPackaged) app.dock?.setIcon(appPaths.icon);
  app.setAboutPanelOptions({
    applicationName: app.getName(),
    applicationVersion: app.getVersion(),
    copyright: '© The Afterimage authors. MIT licence.',
    iconPath: appPaths.icon,
  });
}
