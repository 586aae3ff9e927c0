import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { InputError } from '#shared/errors';
import { plural } from '#shared/format';
import { SessionId } from '#shared/log/events';
import { isSample } from '#shared/log/samples';
import type { ModelOverrides } from '#shared/models/models';
import type { Imported } from '../import/import';
import { Library } from '../service/stored/library';
import { StoredSession } from '../service/stored/stored-session';
import { findHome, type Home } from '../store/home';
import { loadSettings } from '../store/settings';
import type { Grouping } from '../traffic/sorting/recorder';
import { STANDARD_INPUT } from './options/common';
import { EXIT, note } from './output';
import { interruption } from './signals';

/** Whether SOURCE is to be imported. A session's id wins over a file of the same name. */
export async function needsImport(source: string, home: Home): Promise<boolean> {
  if (source === STANDARD_INPUT) return true;
  const isId =
    isSample(source) || (SessionId.safeParse(source).success && existsSync(join(home.sessions, source)));
  if (isId || !existsSync(source)) return false;
  const { isOwnSession } = await import('../import/own-session');
  return !(await isOwnSession(source));
}

/** Of the sessions, the one with the most turns. A child agent, or side calls, count only as a part of another. */
export async function longestOf(sessions: string[], home: Home, models: ModelOverrides): Promise<Longest> {
  let longest: Omit<Longest, 'sideCalls'> | undefined;
  let sideCalls = 0;
  for (const id of sessions) {
    const stored = await StoredSession.read(join(home.sessions, id), models);
    const turns = stored.conversation.turns.length;
    const { parent, origin } = stored.conversation.header ?? {};
    if (origin?.sideCalls) sideCalls += turns;
    if (!longest || (turns > longest.turns && !parent && !origin?.sideCalls)) longest = { id, stored, turns };
  }
  if (!longest) throw new InputError('The log holds no conversation.');
  return { ...longest, sideCalls };
}

interface Longest {
  id: string;
  stored: StoredSession;
  turns: number;
  /** How many the log holds beside its conversations. They share one session. */
  sideCalls: number;
}

function quit(): void {
  process.exit(EXIT.failed);
}

/** Imports into a folder that lasts as long as the process, since images are read later. */
export async function importToScratch(
  source: string,
  grouping?: Grouping,
  onInterrupt: () => void = quit,
): Promise<Imported & { scratch: Home }> {
  const { importWithNotes } = await import('./importing');
  const interrupted = interruption();
  const scratch = findHome(mkdtempSync(join(tmpdir(), 'afterimage-import-')));
  process.once('exit', () => rmSync(scratch.root, { recursive: true, force: true }));
  const imported = await importWithNotes(source, scratch, interrupted, grouping);
  void interrupted.then(onInterrupt);
  return { ...imported, scratch };
}

async function readImported(
  source: string,
  models: ModelOverrides,
  onInterrupt?: () => void,
): Promise<StoredSession> {
  const { sessions, scratch } = await importToScratch(source, undefined, onInterrupt);
  const { stored, turns, sideCalls } = await longestOf(sessions, scratch, models);
  const conversations = sessions.length - Math.sign(sideCalls);
  if (sideCalls > 0 && conversations > 0)
    note(
      `This leaves out ${plural(sideCalls, 'side call')}. \`afterimage import\` puts side calls in a session of their own.`,
    );
  if (conversations > 1 && stored.conversation.run.children.length === 0) {
    note(
      `The log holds ${conversations} conversations, and this is the longest, with ${plural(turns, 'turn')}. ` +
        '`afterimage import` gives each an id.',
    );
  }
  return stored;
}

/** After an import, Ctrl+C ends the process at once, unless the command has `onInterrupt` to wind up by. */
export async function readSource(source: string, onInterrupt?: () => void): Promise<StoredSession> {
  const home = findHome();
  const library = new Library(home);
  const { models } = await loadSettings(home);
  const stored = (await needsImport(source, home))
    ? await readImported(source, models, onInterrupt)
    : await StoredSession.read(library.folderOf(await library.resolve(source)), models);
  for (const problem of stored.problems) note(`warning: ${problem}`);
  return stored;
}
