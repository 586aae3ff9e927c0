export interface CommandEntry {
  label: string;
  /** In Electron's notation. None has Ctrl with Alt, which is how Windows types AltGr. */
  accelerator: string;
}

/** Everything that has a menu item and a shortcut. */
export const COMMANDS = {
  newSession: { label: 'New Session…', accelerator: 'CmdOrCtrl+N' },
  openLog: { label: 'Open Log…', accelerator: 'CmdOrCtrl+O' },
  record: { label: 'Record…', accelerator: 'CmdOrCtrl+Shift+L' },
  export: { label: 'Export…', accelerator: 'CmdOrCtrl+E' },
  replay: { label: 'Replay…', accelerator: 'CmdOrCtrl+Shift+Y' },
  present: { label: 'Present', accelerator: 'CmdOrCtrl+P' },
  settings: { label: 'Settings…', accelerator: 'CmdOrCtrl+,' },
  search: { label: 'Search Sessions', accelerator: 'CmdOrCtrl+F' },
  find: { label: 'Find in Session', accelerator: 'CmdOrCtrl+Shift+F' },
  pauseOrResume: { label: 'Pause or Resume', accelerator: 'CmdOrCtrl+U' },
  stop: { label: 'Stop', accelerator: 'CmdOrCtrl+.' },
  moreImages: { label: 'Keep More Images', accelerator: 'CmdOrCtrl+]' },
  fewerImages: { label: 'Keep Fewer Images', accelerator: 'CmdOrCtrl+[' },
  asSentOrWhatIf: { label: 'As Sent or What If', accelerator: 'CmdOrCtrl+I' },
  monitor: { label: 'Monitor', accelerator: 'CmdOrCtrl+Shift+M' },
  sweeps: { label: 'Sweeps', accelerator: 'CmdOrCtrl+Shift+S' },
  tour: { label: 'A Short Tour', accelerator: 'CmdOrCtrl+Shift+T' },
  shortcuts: { label: 'Keyboard Shortcuts', accelerator: 'CmdOrCtrl+/' },
} as const satisfies Record<string, CommandEntry>;

export type CommandName = keyof typeof COMMANDS;

/**
 * What the application menu, or a notification, asks of the window. Electron offers each key to the page first,
 * so a page that calls `preventDefault` keeps it from the menu. The menu answers `openLog` with an `import`.
 */
export type MenuCommand =
  | { name: CommandName }
  | { name: 'import'; ticket: string; label: string }
  | { name: 'openSession'; session: string };
