/** What the application menu asks of the window. */
export type MenuCommand = { name: 'import'; ticket: string; label: string } | { name: 'record' };
