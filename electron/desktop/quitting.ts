import { app, type BrowserWindow, dialog } from 'electron';
import { plural } from '#shared/format';
import type { Service } from '../service/service';
import type { Listing } from './listing';
import { reveal } from './window';

const BUTTONS = ['Keep Running', 'Stop and Quit'];
const [KEEP, QUIT] = [0, 1];

/** Aborts once there is nothing more to ask, which also takes down a question that is showing. */
const decided = new AbortController();

export function isQuitting(): boolean {
  return decided.signal.aborted;
}

export function quitWithoutAsking(): void {
  decided.abort();
  app.quit();
}

/** Quitting closes the window first, so this one guard covers the menu, the Dock and the close button. */
export function askBeforeQuitting(service: Service, window: BrowserWindow, listing: Listing): void {
  let isAsking = false;
  window.on('close', async (event) => {
    const losses = isQuitting() ? [] : lossesOf(service, listing);
    if (losses.length === 0) return;
    event.preventDefault();
    if (isAsking) return;
    isAsking = true;
    reveal(window);
    const { response } = await dialog.showMessageBox(window, {
      type: 'warning',
      message: 'Quit while Afterimage is working?',
      detail: losses.join('\n\n'),
      buttons: BUTTONS,
      defaultId: KEEP,
      cancelId: KEEP,
      noLink: true,
      signal: decided.signal,
    });
    isAsking = false;
    // A quit that came while the question was up may have been held back by it.
    if (response === QUIT || isQuitting()) quitWithoutAsking();
  });
}

/** What quitting would end. Runs of other processes go on. */
function lossesOf(service: Service, { sessions }: Listing): string[] {
  const runs = sessions.filter(({ id, state }) => state === 'running' && service.sessions.find(id)).length;
  const losses: string[] = [];
  if (runs > 0) {
    losses.push(`${plural(runs, 'run')} will stop. History is kept, but files on the desktop are lost.`);
  }
  if (service.proxy.status) {
    losses.push('Recording will stop, and an agent that calls the API through it will be cut off.');
  }
  return losses;
}
