import { BrowserWindow, dialog } from 'electron';
import { DESKTOP_ORIGIN } from '#shared/routes';
import { appPaths } from '../paths';

/** A page that dies again this soon would die for ever. */
const CRASH_LOOP_MS = 10_000;

/** Resolves once the page has loaded. */
export async function openWindow(): Promise<BrowserWindow> {
  const window = new BrowserWindow({
    title: 'Afterimage',
    width: 1440,
    height: 900,
    minWidth: 1100,
    minHeight: 700,
    show: false,
    webPreferences: {
      preload: appPaths.preload,
      sandbox: true,
      contextIsolation: true,
      nodeIntegration: false,
      // It would download its dictionaries.
      spellcheck: false,
    },
  });
  await window.loadURL(`${DESKTOP_ORIGIN}/`);
  reloadAfterCrashes(window);
  window.show();
  return window;
}

/** Sessions live in this process, so a new page picks up where the old one was. */
function reloadAfterCrashes({ webContents }: BrowserWindow): void {
  let lastCrash = Number.NEGATIVE_INFINITY;
  webContents.on('render-process-gone', (_event, { reason }) => {
    if (reason === 'clean-exit') return;
    const isLoop = Date.now() - lastCrash < CRASH_LOOP_MS;
    lastCrash = Date.now();
    // Chromium is still clearing up the old page while this event runs.
    if (!isLoop) setImmediate(() => webContents.reload());
    else {
      void dialog.showMessageBox({
        type: 'error',
        message: `The window keeps failing (${reason}).`,
        detail: 'Sessions are still running. Choose View > Reload, or watch them with `afterimage serve`.',
      });
    }
  });
}
