import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { FileName, PIECE_BYTES } from '#shared/desktop/transfer';
import type { Draft, EventOf, StartChore } from '#shared/log/events';
import { type Chore, describeChore } from '#shared/replay/timeline';
import { unpackAtHome } from '../../sandbox/archives';
import { RfbClient } from '../../sandbox/rfb/client';
import { encodeInput, Input } from '../../sandbox/rfb/input';
import { openPages, runSetUp } from '../../sandbox/task-commands';
import {
  appendPiece,
  finishFolderUpload,
  finishUpload,
  startUpload,
  writeClipboard,
} from '../../sandbox/transfer';
import { hasCode } from '../../store/files';
import { parseJson } from '../../store/json';
import type { Workplace } from '../run';

/** Long enough to keep two clicks from becoming a double click. A longer pause lasts until the screen settles. */
const LONGEST_PAUSE_MS = 500;

const TimedInput = z.object({ at: z.number(), input: Input });

async function repeatInput(lines: string, { sandbox, signal }: Workplace): Promise<void> {
  // A crash may have cut the last line short.
  const inputs = lines.split('\n').flatMap((line) => TimedInput.safeParse(parseJson(line)).data ?? []);
  const viewer = await sandbox.openViewer();
  try {
    const client = await RfbClient.connect(viewer);
    let before = Number.NEGATIVE_INFINITY;
    for (const { at, input } of inputs) {
      const give = async (): Promise<boolean> => viewer.write(encodeInput(input));
      const pause = at - before;
      if (pause > 0) await sleep(Math.min(pause, LONGEST_PAUSE_MS), undefined, { signal });
      await (pause > LONGEST_PAUSE_MS ? sandbox.interact(give, signal) : give());
      before = at;
    }
    // The server answers in order, so a picture shows that it has had all the input.
    const updates = client.updates(() => {});
    await updates.next();
    await updates.return(undefined as never);
  } finally {
    viewer.destroy();
  }
}

async function supply({ kind, id, name, isFolder }: EventOf<'supplied'>, place: Workplace): Promise<void> {
  const { journal, sandbox, signal } = place;
  if (kind === 'input') return repeatInput(await journal.supplies.readText(id), place);
  if (kind === 'clipboard') return writeClipboard(sandbox, await journal.supplies.readText(id));
  const path = await startUpload(sandbox);
  for await (const piece of journal.supplies.readPieces(id, PIECE_BYTES)) {
    signal.throwIfAborted();
    await appendPiece(sandbox, path, piece);
  }
  const finish = isFolder ? finishFolderUpload : finishUpload;
  await finish(sandbox, path, FileName.catch(id).parse(name));
}

/** Other content is never loaded in its place: a log can come from anyone, and a profile can hold logins. */
async function loadProfile(
  { name, version }: Draft<'profile_loaded'>,
  { profiles, sandbox, signal }: Workplace,
): Promise<string | undefined> {
  if (!version)
    return 'is not part of an export, so it was not loaded. Start a new session from a profile of yours.';
  const profile = await profiles.find(name);
  if (profile?.version !== version)
    return `has ${profile ? 'changed' : 'been deleted'} since the session began, so it was not loaded. Start a new session to use a profile as it is now.`;
  await unpackAtHome(sandbox, profiles.pathOf(profile), signal);
  return undefined;
}

/** Does a chore from the session's own supplies. Returns what went wrong, in words that follow its name. */
export async function doChore(chore: StartChore | Chore, place: Workplace): Promise<string | undefined> {
  const { journal, sandbox, signal } = place;
  if (chore.type === 'set_up') return runSetUp(chore.command, sandbox, signal);
  if (chore.type === 'pages_opened') return openPages(chore.pages, sandbox, signal);
  if (chore.type === 'profile_loaded') return loadProfile(chore, place);
  try {
    if (chore.type === 'copied') await unpackAtHome(sandbox, journal.supplies.pathOf(chore.id), signal);
    else await supply(chore, place);
    sandbox.stir();
    return undefined;
  } catch (error) {
    if (!hasCode(error, 'ENOENT')) throw error;
    return "is not in the session's folder, so it was not repeated. Exports leave it out.";
  }
}

/** Returns what went wrong with it, if anything did. */
export async function repeatChore(chore: Chore, place: Workplace): Promise<string | undefined> {
  const failure = await doChore(chore, place);
  return failure && `${describeChore(chore)} ${failure}`;
}
