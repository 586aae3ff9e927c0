import { basename } from 'node:path';
import { type BrowserWindow, dialog, type MenuItemConstructorOptions as Item, Menu } from 'electron';
import { COMMANDS, type CommandName, type MenuCommand } from '#shared/app/menu';
import type { Service } from '../service/service';

const SEPARATOR: Item = { type: 'separator' };

/**
 * An item does only what needs the main process, and sends the window a `MenuCommand` for the rest.
 * Its shortcut gets only the keys that the page leaves, and a desktop that is taken over leaves none.
 */
export function installMenu(
  service: Service,
  window: BrowserWindow,
  send: (command: MenuCommand) => void,
): void {
  const item = (name: CommandName): Item => ({ ...COMMANDS[name], id: name, click: () => send({ name }) });
  const onMac = (...items: Item[]): Item[] => (process.platform === 'darwin' ? items : []);
  const elsewhere = (...items: Item[]): Item[] => (process.platform === 'darwin' ? [] : items);

  // Windows and Linux have no dialog that takes both files and folders.
  async function openLog(title: string, kind: 'openFile' | 'openDirectory'): Promise<void> {
    const { filePaths } = await dialog.showOpenDialog(window, { title, properties: [kind] });
    const [path] = filePaths;
    if (path) send({ name: 'import', ticket: service.imports.offer(path), label: basename(path) });
  }

  // A page may go full screen only just after a gesture, and a click in a native menu is none to it.
  async function present(): Promise<void> {
    await window.webContents.executeJavaScript('undefined', true).catch(console.error);
    send({ name: 'present' });
  }

  const application: Item[] = [
    { role: 'about' },
    SEPARATOR,
    item('settings'),
    SEPARATOR,
    { role: 'services' },
    SEPARATOR,
    { role: 'hide' },
    { role: 'hideOthers' },
    { role: 'unhide' },
    SEPARATOR,
    { role: 'quit' },
  ];
  const file: Item[] = [
    item('newSession'),
    { ...item('openLog'), click: () => openLog('Open a log', 'openFile') },
    {
      label: 'Open Run Folder…',
      accelerator: 'CmdOrCtrl+Shift+O',
      click: () => openLog('Open a run folder', 'openDirectory'),
    },
    item('record'),
    SEPARATOR,
    item('export'),
    SEPARATOR,
    ...onMac({ role: 'close' }),
    ...elsewhere(item('settings'), SEPARATOR, { role: 'quit' }),
  ];
  const view: Item[] = [
    { ...item('present'), click: present },
    item('search'),
    item('find'),
    item('monitor'),
    item('sweeps'),
    SEPARATOR,
    { role: 'resetZoom' },
    { role: 'zoomIn' },
    { role: 'zoomOut' },
    { role: 'togglefullscreen' },
    SEPARATOR,
    { role: 'reload' },
    { role: 'toggleDevTools' },
  ];
  const session: Item[] = [
    item('pauseOrResume'),
    item('stop'),
    item('replay'),
    SEPARATOR,
    item('moreImages'),
    item('fewerImages'),
    item('asSentOrWhatIf'),
  ];
  Menu.setApplicationMenu(
    Menu.buildFromTemplate([
      ...onMac({ role: 'appMenu', submenu: application }),
      { label: '&File', submenu: file },
      { role: 'editMenu' },
      { label: '&View', submenu: view },
      { label: '&Session', submenu: session },
      { role: 'windowMenu' },
      { role: 'help', submenu: [item('tour'), item('shortcuts'), ...elsewhere({ role: 'about' })] },
    ]),
  );
}

/** Electron has no context menu of its own, and a key is often pasted with the mouse. */
export function installContextMenu(window: BrowserWindow): void {
  window.webContents.on('context-menu', (_event, { isEditable, selectionText }) => {
    if (!isEditable && !selectionText) return;
    const roles = isEditable ? (['cut', 'copy', 'paste', 'selectAll'] as const) : (['copy'] as const);
    Menu.buildFromTemplate(roles.map((role) => ({ role }))).popup({ window });
  });
}
