import type { Push, SessionListing } from '#shared/app/contract';
import { LINK_LOST } from '#shared/app/rpc';
import { messageOf } from '#shared/errors';
import { isSample, openingTurn, SAMPLES } from '#shared/log/samples';
import { type Client, connect } from '../host';
import { REMEMBERED_PAGE, showAlert, showPage, useApp } from './app';
import { resetLog, takeActivity, takeEvents, useLog } from './log';
import { resetPreview } from './preview';
import { selectTurn } from './selection';

/** Kept for the life of the window, so that a reload comes back to the same session. */
const REMEMBERED_SESSION = 'afterimage.session';

let logArrived: Promise<unknown> | undefined;
const listeners: ((push: Push) => void)[] = [];

export const service: Client = connect({
  onPush: route,
  onLink(link: 'open' | 'lost'): void {
    if (link === 'open') report(attach());
    else if (useApp.getState().link === 'connecting') showAlert(LINK_LOST);
    else useApp.setState({ link });
  },
});

/** For work that nobody awaits: a failure is shown across the top of the window. */
export function report(work: Promise<unknown>): void {
  work.catch((error: unknown) => showAlert(messageOf(error)));
}

export function openSession(session: string): void {
  showPage('session');
  if (session === useLog.getState().session) return;
  sessionStorage.setItem(REMEMBERED_SESSION, session);
  resetLog(session);
  resetPreview();
  selectTurn(openingTurn(session));
  watch(session);
}

/** A log that cannot be read says so in the place of its panes. */
export function watch(session: string): void {
  useLog.setState({ activity: null, delay: undefined, failure: undefined });
  logArrived = service.call('watch', { session }).catch((error: unknown) => {
    const log = useLog.getState();
    if (log.session !== session) return;
    if (log.version > 0) showAlert(messageOf(error));
    else useLog.setState({ failure: messageOf(error) });
  });
}

export async function checkReadiness(): Promise<void> {
  useApp.setState({ readiness: await service.call('checkReadiness', {}) });
}

/** For the panes that act on a push. The stores have taken it by the time that they hear of it. */
export function onPush(listener: (push: Push) => void): void {
  listeners.push(listener);
}

function route(push: Push): void {
  if (push.type === 'sessions') useApp.setState({ sessions: push.sessions });
  if (push.type === 'events') takeEvents(push);
  if (push.type === 'activity') takeActivity(push);
  for (const listener of listeners) listener(push);
}

export function firstSession(sessions: SessionListing[], focus?: string): string | undefined {
  const ids = sessions.map(({ id }) => id);
  const runs = sessions.filter(({ origin }) => !origin?.sideCalls);
  const wishes = [
    sessionStorage.getItem(REMEMBERED_SESSION) ?? undefined,
    focus,
    runs.find(({ state }) => state === 'running')?.id,
    runs.toSorted((a, b) => b.createdAt - a.createdAt).find(({ id }) => !isSample(id))?.id,
    ...SAMPLES,
  ];
  return wishes.find((id) => id !== undefined && ids.includes(id));
}

/** The service forgets a window when its link drops, so this runs on every connection. */
async function attach(): Promise<void> {
  const opened = await service.call('open', {});
  const { settings, sessions, proxy, defaultUpstream, focus } = opened;
  useApp.setState({ link: 'open', settings, sessions, proxy, defaultUpstream, focus, alert: undefined });

  const { session } = useLog.getState();
  const page = sessionStorage.getItem(REMEMBERED_PAGE) ?? focus;
  const first = firstSession(sessions, focus);
  if (session) watch(session);
  else if (page === 'monitor' || page === 'sweeps' || page === 'compare') showPage(page);
  else if (first) openSession(first);
  // Looking for an engine loads its client, which would hold up the log.
  await logArrived;
  await checkReadiness();
}
