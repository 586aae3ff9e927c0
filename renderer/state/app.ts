import { create } from 'zustand';
import type { Readiness, SessionListing } from '#shared/contract';
import { DEFAULT_SETTINGS, type Settings } from '#shared/settings';

interface AppState {
  link: 'connecting' | 'open' | 'lost';
  settings: Settings;
  sessions: SessionListing[];
  /** Absent until the first check has answered. */
  readiness?: Readiness;
  page: 'session' | 'setup';
  dialog?: 'new-session' | 'settings';
  /** A failure that has no form to be shown in. */
  alert?: string;
}

export const useApp = create<AppState>(() => ({
  link: 'connecting',
  settings: DEFAULT_SETTINGS,
  sessions: [],
  page: 'session',
}));

/** What still stands between the user and a session of their own. */
export function missingFrom(readiness: Readiness | undefined): string[] {
  if (!readiness) return [];
  return [...(readiness.docker.ready ? [] : ['Docker']), ...(readiness.key.source ? [] : ['an API key'])];
}

export function showSetup(): void {
  useApp.setState({ page: 'setup', dialog: undefined });
}

export function showNewSession(): void {
  if (missingFrom(useApp.getState().readiness).length > 0) showSetup();
  else useApp.setState({ dialog: 'new-session' });
}

export function showSettings(): void {
  useApp.setState({ dialog: 'settings' });
}

export function closeDialog(): void {
  useApp.setState({ dialog: undefined });
}

export function showAlert(alert: string | undefined): void {
  useApp.setState({ alert });
}
