import { basename } from 'node:path';
import { type BrowserWindow, dialog, Menu, type MenuItemConstructorOptions } from 'electron';
import type { MenuCommand } from '#shared/menu';
import type { Service } from '../service/service';

const SEPARATOR: MenuItemConstructorOptions = { type: 'separator' };

/** An item does only what needs the main process, and sends the window a `MenuCommand` for the rest. */
export function installMenu(service: Service, window: BrowserWindow): void {
  const isMac = process.platform === 'darwin';
  const send = (command: MenuCommand): void => service.broadcast({ type: 'menu', command });

  // Windows and Linux have no dialog that takes both files and folders.
  async function openLog(title: string, kind: 'openFile' | 'openDirectory'): Promise<void> {
    const { filePaths } = await dialog.showOpenDialog(window, { title, properties: [kind] });
    const [path] = filePaths;
    if (path) send({ name: 'import', ticket: service.imports.offer(path), label: basename(path) });
  }

  const file: MenuItemConstructorOptions[] = [
    { label: 'Open Log…', accelerator: 'CmdOrCtrl+O', click: () => openLog('Open a log', 'openFile') },
    {
      label: 'Open Run Folder…',
      accelerator: 'CmdOrCtrl+Shift+O',
      click: () => openLog('Open a run folder', 'openDirectory'),
    },
    { label: 'Record…', click: () => send({ name: 'record' }) },
    SEPARATOR,
    { role: isMac ? 'close' : 'quit' },
  ];
  Menu.setApplicationMenu(
    Menu.buildFromTemplate([
      ...(isMac ? [{ role: 'appMenu' } as const] : []),
      { label: '&File', submenu: file },
      { role: 'editMenu' },
      { role: 'viewMenu' },
      { role: 'windowMenu' },
    ]),
  );
}
