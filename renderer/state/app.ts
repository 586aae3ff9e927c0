import { create } from 'zustand';
import type { ProxyStatus, Readiness, SessionListing } from '#shared/app/contract';
import { DEFAULT_SETTINGS, ENGINE_NAMES, type Settings } from '#shared/app/settings';

export type PageName = 'session' | 'setup' | 'monitor' | 'sweeps' | 'compare';
export type DialogName =
  'new-session' | 'settings' | 'open-log' | 'record' | 'export' | 'replay' | 'shortcuts';

interface AppState {
  link: 'connecting' | 'open' | 'lost';
  settings: Settings;
  sessions: SessionListing[];
  /** Absent until the first check has answered. */
  readiness?: Readiness;
  page: PageName;
  /** The session or page that the command line asked to be shown. */
  focus?: string;
  dialog?: DialogName;
  /** Set while another agent's traffic is being recorded. */
  proxy: ProxyStatus | null;
  defaultUpstream: string;
  /** A failure that has no form to be shown in. */
  alert?: string;
}

export const useApp = create<AppState>(() => ({
  link: 'connecting',
  settings: DEFAULT_SETTINGS,
  sessions: [],
  page: 'session',
  proxy: null,
  defaultUpstream: '',
}));

/** What still stands between the user and a session of their own. */
export function missingFrom(readiness: Readiness | undefined): string[] {
  if (!readiness) return [];
  const engine = ENGINE_NAMES[useApp.getState().settings.engine];
  return [...(readiness.docker.ready ? [] : [engine]), ...(readiness.key.source ? [] : ['an API key'])];
}

export function useLacksKey(): boolean {
  return useApp(({ readiness }) => readiness?.key.source === null);
}

/** Kept for the life of the window, so that a reload comes back to the same page. */
export const REMEMBERED_PAGE = 'afterimage.page';

export function showPage(page: PageName): void {
  sessionStorage.setItem(REMEMBERED_PAGE, page);
  useApp.setState({ page, dialog: undefined });
}

export function showSetup(): void {
  showPage('setup');
}

export function showDialog(dialog: DialogName): void {
  useApp.setState({ dialog });
}

export function showNewSession(): void {
  if (missingFrom(useApp.getState().readiness).length > 0) showSetup();
  else showDialog('new-session');
}

export function showSettings(): void {
  showDialog('settings');
}

export function showOpenLog(): void {
  showDialog('open-log');
}

export function showRecord(): void {
  showDialog('record');
}

export function closeDialog(): void {
  useApp.setState({ dialog: undefined });
}

export function showAlert(alert: string | undefined): void {
  useApp.setState({ alert });
}
