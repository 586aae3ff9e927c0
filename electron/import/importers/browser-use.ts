import { isObject } from '#shared/budget/json';
import { toolCall } from '../../traffic/dialects/openai/content';
import {
  type HistoryEntry,
  type Item,
  NO_TASK,
  type Picture,
  problem,
  type Response,
} from '../../traffic/exchange';
import { type Fields, fieldsOf, listOf, stringOf } from '../../traffic/fields';
import { pictureFromUrl } from '../../traffic/pictures';
import type { Importer, LogSource } from '../reading/source';
import { timeOf } from './http';
import { findPicture } from './runs/folder';
import { answer, taskItem, texts } from './runs/steps';

const THOUGHTS = ['thinking', 'evaluation_previous_goal', 'memory', 'next_goal'];
const TASK = /<user_request>\s*([\s\S]*?)\s*<\/user_request>/;

function isStep(value: unknown): value is Fields {
  return isObject(value) && 'model_output' in value && isObject(value.state);
}

/** A history is saved whole, but people also keep its list, or a step on each line. */
function stepsIn(record: unknown): unknown[] {
  const { history } = fieldsOf(record);
  return Array.isArray(history) ? history : [record];
}

async function screenshotOf(
  log: LogSource,
  { screenshot, screenshot_path: path }: Fields,
): Promise<Picture[]> {
  if (typeof screenshot === 'string' && screenshot) return [pictureFromUrl(screenshot)];
  return typeof path === 'string' && path ? [await findPicture(log, path)] : [];
}

/** Newer versions keep the prompt's text. Older ones tell only which page it was about. */
async function promptOf(log: LogSource, step: Fields): Promise<Item[]> {
  const state = fieldsOf(step.state);
  const page = [state.title, state.url].flatMap((each) => stringOf(each) || []).join('\n');
  const blocks = [...texts(step.state_message || page), ...(await screenshotOf(log, state))];
  return blocks.length > 0 ? blocks.map((block) => ({ role: 'user', block })) : [taskItem()];
}

/** An action is an object with one field, its name. Some versions write the other names too, as null. */
function actionsOf({ model_output: output }: Fields): [string, unknown][] {
  return listOf(fieldsOf(output).action).flatMap((action) =>
    Object.entries(fieldsOf(action)).filter(([, input]) => input !== null),
  );
}

function callId(step: number, index: number): string {
  return `step_${step}_${index + 1}`;
}

function responseOf(step: Fields, number: number): Response {
  const { model_output: output, result } = step;
  if (!isObject(output))
    return { failure: stringOf(fieldsOf(listOf(result)[0]).error) || 'The step has no reply.' };
  const state = fieldsOf(output.current_state ?? output);
  const calls = actionsOf(step).map(([name, input], index) => toolCall(callId(number, index), name, input));
  return { content: [...texts(...THOUGHTS.map((name) => state[name])), ...calls], stopReason: 'tool_use' };
}

/** The agent stops at an action that fails or changes the page, so the rest have no result. */
function resultsOf(step: Fields, number: number): Item[] {
  return actionsOf(step).map((_, index) => {
    const result = listOf(step.result)[index];
    const { error, extracted_content: content, long_term_memory: memory } = fieldsOf(result);
    const words = error || content || memory || (result ? 'OK' : 'The log has no result.');
    return answer(callId(number, index), texts(words), Boolean(error));
  });
}

function endingOf(last: Fields): HistoryEntry['ending'] {
  const isDone = listOf(last.result).some((result) => fieldsOf(result).is_done === true);
  return isDone
    ? { outcome: 'finished' }
    : { outcome: 'stopped', reason: 'The history ends before the task does.' };
}

/** browser-use builds a fresh prompt for each step, so every turn starts again and has only its own screenshot. */
export const browserUse: Importer = {
  format: 'browser-use history',
  recognises: ({ sample }) => sample.some((record) => stepsIn(record).some(isStep)),

  async *read(log) {
    let [steps, last]: [number, Fields?] = [0];
    for await (const record of log.records()) {
      if ('problem' in record) {
        yield problem(record.problem);
        continue;
      }
      for (const step of stepsIn(record.value)) {
        steps++;
        if (!isStep(step)) {
          yield problem(`Step ${steps} was skipped: it has no model output or no state.`);
          continue;
        }
        last = step;
        yield {
          type: 'history',
          task: TASK.exec(stringOf(step.state_message) ?? '')?.[1] || NO_TASK,
          preamble: { unlogged: true },
          at: timeOf(fieldsOf(step.metadata).step_start_time),
          isFresh: true,
          items: await promptOf(log, step),
          response: responseOf(step, steps),
        };
        yield { type: 'history', items: resultsOf(step, steps) };
      }
    }
    if (last) yield { type: 'history', items: [], ending: endingOf(last) };
  },
};
