import type { CommandName } from '#shared/app/menu';
import { openFind } from '../find/open';
import { startPresenting } from '../present/presenting';
import { goToApproval } from '../sessions/approvals';
import { showDialog, showNewSession, showOpenLog, showPage, showRecord, showSettings } from '../state/app';
import { startTour } from '../tour/progress';
import { focusSearch, nudgeKeep, onSession, pauseOrResume, stop, switchMode } from './actions';

export const GROUPS = ['Anywhere', 'This session', 'Its images'] as const;

export interface Command {
  /** Browsers reserve most of the menu's shortcuts, so each command also has a key of its own. */
  key: string;
  label: string;
  group: (typeof GROUPS)[number];
  /** It makes sense without leaving a presentation. */
  keepsPresenting?: true;
  run(): void;
}

/** What the keyboard, the native menu and the shortcuts sheet all go by. `approval` has no menu item. */
export const COMMAND_TABLE: Record<CommandName | 'approval', Command> = {
  newSession: { key: 'n', label: 'New session', group: 'Anywhere', run: showNewSession },
  openLog: { key: 'o', label: 'Open a log', group: 'Anywhere', run: showOpenLog },
  record: { key: 'l', label: 'Record another agent', group: 'Anywhere', run: showRecord },
  search: { key: '/', label: 'Search the sessions', group: 'Anywhere', run: focusSearch },
  monitor: { key: 'm', label: 'Monitor', group: 'Anywhere', run: () => showPage('monitor') },
  sweeps: { key: 's', label: 'Sweeps', group: 'Anywhere', run: () => showPage('sweeps') },
  approval: { key: 'a', label: 'Go to what needs approval', group: 'Anywhere', run: goToApproval },
  settings: { key: ',', label: 'Settings', group: 'Anywhere', run: showSettings },
  tour: { key: 't', label: 'Take the tour, or return to it', group: 'Anywhere', run: startTour },
  shortcuts: { key: '?', label: 'These shortcuts', group: 'Anywhere', run: () => showDialog('shortcuts') },
  find: {
    key: 'f',
    label: 'Find words, in screenshots too',
    group: 'This session',
    run: onSession(openFind),
  },
  present: { key: 'p', label: 'Present', group: 'This session', run: onSession(startPresenting) },
  export: { key: 'e', label: 'Export', group: 'This session', run: onSession(() => showDialog('export')) },
  replay: { key: 'r', label: 'Replay', group: 'This session', run: onSession(() => showDialog('replay')) },
  pauseOrResume: {
    key: 'u',
    label: 'Pause or resume',
    group: 'This session',
    keepsPresenting: true,
    run: onSession(pauseOrResume),
  },
  // With Shift, since a stray key must not end a run.
  stop: { key: 'X', label: 'Stop', group: 'This session', keepsPresenting: true, run: onSession(stop) },
  moreImages: {
    key: ']',
    label: 'Raise N by one',
    group: 'Its images',
    keepsPresenting: true,
    run: onSession((session) => nudgeKeep(session, 1)),
  },
  fewerImages: {
    key: '[',
    label: 'Lower N by one',
    group: 'Its images',
    keepsPresenting: true,
    run: onSession((session) => nudgeKeep(session, -1)),
  },
  asSentOrWhatIf: {
    key: 'i',
    label: 'As sent or what if',
    group: 'Its images',
    keepsPresenting: true,
    run: onSession(switchMode),
  },
};
