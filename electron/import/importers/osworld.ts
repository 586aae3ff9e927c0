import { isObject } from '#shared/budget/json';
import { assistantItem, toolCall } from '../../traffic/dialects/openai/content';
import { type HistoryEntry, type Item, problem } from '../../traffic/exchange';
import { type Fields, fieldsOf, stringOf } from '../../traffic/fields';
import { absentPicture } from '../../traffic/pictures';
import type { LogSource } from '../reading/source';
import { findPicture, runImporter } from './runs/folder';
import { scriptInput } from './runs/pyautogui';
import { answer, assistantText, isoTimeOf, taskItem, texts } from './runs/steps';

const FIRST_SCREENSHOT = /^(initial_state|step_0(_.*)?)\.png$/i;
const TIMESTAMP = /^(\d{4})(\d\d)(\d\d)@(\d\d)(\d\d)(\d\d)\d*$/;

/** An action is a script, a call to Claude's tool, or an object of the benchmark's own. */
function inputOf(action: unknown): Fields {
  if (typeof action === 'string') return scriptInput(action);
  const fields = fieldsOf(action);
  return isObject(fields.input) ? fields.input : { action: fields.action_type, ...fields };
}

/** The model is always shown the first screen, though most runners do not save it. */
async function opening(log: LogSource, row: Fields): Promise<Item[]> {
  const name = (await log.namesIn('.')).find((each) => FIRST_SCREENSHOT.test(each));
  const screen = name ? await log.picture(name) : absentPicture('missing', 'the first screen');
  return [taskItem(row.instruction), { role: 'user', block: screen }];
}

/** The rows of a step are the actions of one reply. The model saw only the screenshot after the last. */
async function historyOf(log: LogSource, rows: Fields[], step: number): Promise<HistoryEntry> {
  const [first = {}] = rows;
  const idOf = (index: number): string => `step_${step}_${index + 1}`;
  const file = stringOf(rows.at(-1)?.screenshot_file);
  const seen = file ? [await findPicture(log, file)] : [];
  const items = [
    ...(step === 1 ? await opening(log, first) : []),
    ...assistantText(isObject(first.response) ? JSON.stringify(first.response) : first.response),
    ...rows.map((row, index) => assistantItem(toolCall(idOf(index), 'computer', inputOf(row.action)))),
    ...rows.map((_, index) => answer(idOf(index), index === rows.length - 1 ? seen : texts('OK'))),
  ];
  return {
    type: 'history',
    items,
    at: isoTimeOf(stringOf(first.action_timestamp)?.replace(TIMESTAMP, '$1-$2-$3T$4:$5:$6')),
  };
}

function isStep(row: Fields): boolean {
  return 'step_num' in row && ('screenshot_file' in row || 'action' in row);
}

/** The runner's last row, when a task has raised an exception. */
function isError(row: Fields): boolean {
  return typeof row.Error === 'string' && !isStep(row);
}

/** Some runners give the first screen a row, though no model has acted yet. */
function isFirstScreen({ action, response, screenshot_file: file }: Fields): boolean {
  return !response && (!action || action === 'initial_state') && FIRST_SCREENSHOT.test(stringOf(file) ?? '');
}

function endingOf(error: string | undefined, last: Fields): HistoryEntry['ending'] {
  if (error !== undefined) return { outcome: /^time limit/i.test(error) ? 'limit' : 'failed', reason: error };
  if (last.done === true || last.action === 'DONE' || last.action === 'FAIL') return { outcome: 'finished' };
  return { outcome: 'stopped', reason: 'The log ends before the task does.' };
}

export const osworld = runImporter({
  format: 'OSWorld',
  usualName: 'traj.jsonl',
  isEntry: (row) => isStep(row) || isError(row),
  confirms: async ({ sample, path }) => sample.map(fieldsOf).some(isStep) || path.endsWith('traj.jsonl'),

  async *read(entries, log) {
    let rows: Fields[] = [];
    let steps = 0;
    let error: string | undefined;
    for await (const entry of entries) {
      if (entry.type === 'problem') {
        yield entry;
        continue;
      }
      error = isError(entry.fields) ? stringOf(entry.fields.Error) : undefined;
      if (error !== undefined || isFirstScreen(entry.fields)) continue;
      if (rows[0] && rows[0].step_num !== entry.fields.step_num) {
        yield await historyOf(log, rows, ++steps);
        rows = [];
      }
      rows.push(entry.fields);
    }
    const last = rows.at(-1);
    if (last) yield { ...(await historyOf(log, rows, ++steps)), ending: endingOf(error, last) };
    else if (error !== undefined) yield problem(`The run ended before its first step: ${error}`);
  },
});
