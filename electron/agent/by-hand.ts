import type { Json } from '#shared/budget/json';
import { textOf } from '#shared/log/content';
import type { Conversation } from '#shared/log/conversation';
import { NO_TASK_YET } from '#shared/log/fixed-texts';
import { NO_USAGE } from '#shared/models/cost';
import type { ToolName } from '#shared/tools/calls';
import { restateCall, takesToolset } from '#shared/variant/other-model';
import { runCall } from './calls';
import { type Ending, toolContext, type Workplace } from './run';
import { lastUnseenInput } from './tools/computer';
import { logUnsentRequest } from './turn';

// What a person does on a desktop that has no task, and what the model hears of it later.

const ARRANGED =
  'The user opened this desktop before giving you the task, and may have logged in, opened programs or changed files.';
const USED_TOOLS = 'They also tried your tools by hand, so the shell may not be as it started.';

/** Plays one turn with a person in the model's place. It passes no gate, since the gate holds a run for that person. */
export async function callByHand(place: Workplace, name: ToolName, input: Json): Promise<Ending> {
  const { journal, model } = place;
  const id = `toolu_by_hand_${journal.conversation.next.number}`;
  const call = restateCall({ type: 'tool_use', id, name, input }, takesToolset(model));
  await logUnsentRequest(place, { byHand: true });
  journal.append({ type: 'reply', content: [call], stopReason: 'tool_use', usage: NO_USAGE });
  await runCall(journal, call, toolContext(place), call === lastUnseenInput([call]));
  return { outcome: 'finished' };
}

/** The model's history starts at its task, so this repeats what the app had to say of the desktop until then. */
export function arrangedNote({ events }: Conversation): string {
  let facts: string[] = [];
  let container: string | undefined;
  for (const event of events) {
    if (event.type === 'task_given') break;
    if (event.type === 'message') facts.push(textOf(event.parts));
    if (event.type === 'request') facts.push(USED_TOOLS);
    if (event.type !== 'desktop_opened') continue;
    if (container && container !== event.container) facts = [];
    container = event.container;
  }
  const told = new Set(facts.filter((fact) => fact !== NO_TASK_YET));
  return [ARRANGED, ...told, 'This is the screen now.'].join(' ');
}
