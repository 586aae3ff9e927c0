import type { Activity } from '#shared/app/contract';
import { text } from '#shared/log/content';
import type { StartChore } from '#shared/log/events';
import { describeChore } from '#shared/replay/timeline';
import { SET_UP_AGAIN_NOTE } from './prompts';
import { doChore } from './replay/chores';
import type { Workplace } from './run';

const AWAITED: Record<StartChore['type'], string> = {
  profile_loaded: 'the profile to load',
  copied: 'the files to be copied',
  set_up: 'a set-up command to end',
  pages_opened: 'the page to open',
};

/**
 * Does the chores that a session starts with, as far as this desktop has not had them. Each is logged once it
 * is over, so one that failed or was stopped is still due at the next run.
 */
export async function readyDesktop(
  place: Workplace,
  onActivity: (activity: Activity) => void,
): Promise<void> {
  const { journal } = place;
  const { run, turns } = journal.conversation;
  const due = run.isRebuildDue ? [] : run.startChores.slice(run.startChoresDone);
  const isPersons = run.awaitsTask || run.isTaskNew;
  let isWhole = true;
  for (const chore of due) {
    onActivity({ kind: 'waiting', what: AWAITED[chore.type] });
    const number = run.startChores.filter(({ type }): boolean => type === 'set_up').indexOf(chore) + 1;
    const failure = await doChore(chore, place);
    const problem = failure && `${number > 0 ? `Set-up command ${number}` : describeChore(chore)} ${failure}`;
    // A session that is under way must not be stranded by a profile that has gone, nor a person who can mend it.
    if (problem && turns.length === 0 && !journal.header.parent && !isPersons) throw new Error(problem);
    journal.append(chore);
    if (problem) journal.append({ type: 'notice', level: 'warning', text: problem });
    isWhole &&= !problem;
  }
  if (due.length > 0 && isWhole && turns.length > 0 && !isPersons)
    journal.append({ type: 'message', from: 'app', parts: [text(SET_UP_AGAIN_NOTE)] });
}
