import { InputError } from '#shared/errors';
import type { Command } from '../store/inbox';
import { Journal } from '../store/journal';

export const READ_ONLY =
  "This is another agent's session, so it can be read but not run or messaged. Start a new session to run a task.";

export function stillRecording(verb: 'rename' | 'delete'): InputError {
  return new InputError(`This session is still being recorded. Stop the recording, then ${verb} it.`);
}

/** Another agent's session takes only a new name. Its recorder reads no inbox, so nothing is posted there. */
export async function commandForeign(folder: string, command: Command): Promise<void> {
  if (command.type !== 'rename') throw new InputError(READ_ONLY);
  const journal = await Journal.open(folder);
  if (!journal) throw stillRecording('rename');
  try {
    journal.append({ type: 'renamed', title: command.title });
  } finally {
    await journal.close();
  }
}
