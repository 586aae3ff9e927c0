import { assistantItem, toolCall } from '../../traffic/dialects/openai/content';
import type { Item } from '../../traffic/exchange';
import { type Fields, stringOf } from '../../traffic/fields';
import { findPicture, readObject, runImporter } from './runs/folder';
import { scriptInput } from './runs/pyautogui';
import { answer, assistantText, isoTimeOf, taskItem, texts } from './runs/steps';

/** The harness logs these as steps, though it asked the model nothing. */
const ENDINGS: unknown[] = ['timeout', 'max_steps', 'early_exit'];

function replyAndResult(step: Fields, id: string): Item[] {
  const code = stringOf(step.action_code);
  const result = stringOf(step.result) ?? '';
  if (!code) return assistantText(step.thought || result.toUpperCase());
  const output = texts(step.bash_output, step.error_feedback);
  return [
    ...assistantText(step.thought),
    assistantItem(toolCall(id, 'computer', scriptInput(code))),
    answer(id, output.length > 0 ? output : texts(result), result.startsWith('error')),
  ];
}

/** A step's screenshot is the one that the model saw before it acted. */
export const desktest = runImporter({
  format: 'desktest',
  usualName: 'trajectory.jsonl',
  isEntry: (fields) => 'step' in fields && 'action_code' in fields,

  async *read(entries, log) {
    const task = await readObject(log, 'task.json');
    let steps = 0;
    for await (const entry of entries) {
      if (entry.type === 'problem') yield entry;
      else if (!ENDINGS.includes(entry.fields.result)) {
        const items: Item[] = steps++ === 0 ? [taskItem(task?.instruction)] : [];
        const screenshot = stringOf(entry.fields.screenshot_path);
        if (screenshot) items.push({ role: 'user', block: await findPicture(log, screenshot) });
        items.push(...replyAndResult(entry.fields, `step_${steps}`));
        yield { type: 'history', items, at: isoTimeOf(entry.fields.timestamp) };
      }
    }
  },
});
