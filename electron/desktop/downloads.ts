import { join } from 'node:path';
import { app, type BrowserWindow, dialog, session } from 'electron';

/** Exports and a sandbox's files arrive as downloads. Electron asks where each goes, but is silent if it fails. */
export function handleDownloads(window: BrowserWindow): void {
  session.defaultSession.on('will-download', (_event, item) => {
    const name = item.getFilename();
    item.setSaveDialogOptions({
      defaultPath: join(app.getPath('downloads'), name),
      properties: ['createDirectory', 'showOverwriteConfirmation'],
    });
    item.once('done', (_done, state) => {
      if (state !== 'interrupted' || window.isDestroyed()) return;
      void dialog.showMessageBox(window, {
        type: 'error',
        message: `${name} could not be saved.`,
        detail: 'Check that the disk has room and that you may write to the folder, then try again.',
      });
    });
  });
}
