import { z } from 'zod';
import { isObject, type Json } from '../budget/json';
import { InputError, messageOf } from '../errors';
import type { Size } from '../geometry';
import { Action } from '../tools/calls';

// A tool call that a person types, in place of a model.

const MAX_LENGTH = 200_000;

export const HandCall = z.object({
  tool: z.enum(['computer', 'bash', 'str_replace_based_edit_tool']),
  /** JSON as it was typed. A computer call names its action in it, whatever form the model's tool has. */
  input: z.string().max(MAX_LENGTH, `The input is over ${MAX_LENGTH} characters. Shorten it.`),
});
export type HandCall = z.infer<typeof HandCall>;

export interface Example {
  name: string;
  tool: HandCall['tool'];
  input: Json;
}

const ACTIONS: string[] = Action.options.flatMap(({ shape: { action } }) =>
  'options' in action ? action.options : [action.value],
);

/** In this order, each one works on a new desktop whose screenshots have this size. */
export function examplesFor({ width, height }: Size): Example[] {
  const [x, y] = [Math.floor(width / 2), Math.floor(height / 2)];
  const path = '/home/user/notes.txt';
  const using =
    (tool: Example['tool']) =>
    (name: string, input: Json): Example => ({ name, tool, input });
  const [computer, bash, editor] = [using('computer'), using('bash'), using('str_replace_based_edit_tool')];
  return [
    computer('Take a screenshot', { action: 'screenshot' }),
    computer('Click', { action: 'left_click', coordinate: [x, y] }),
    computer('Type', { action: 'type', text: 'Hello' }),
    computer('Press keys', { action: 'key', text: 'ctrl+a' }),
    computer('Scroll', { action: 'scroll', coordinate: [x, y], scroll_direction: 'down', scroll_amount: 3 }),
    computer('Drag', { action: 'left_click_drag', start_coordinate: [x, y], coordinate: [x + 100, y] }),
    computer('Zoom', { action: 'zoom', region: [0, 0, x, y] }),
    bash('Run a command', { command: 'ls -la ~' }),
    bash('Restart the shell', { restart: true }),
    editor('Create a file', { command: 'create', path, file_text: 'Hello\n' }),
    editor('View a file', { command: 'view', path }),
    editor('Replace text', { command: 'str_replace', path, old_str: 'Hello', new_str: 'Goodbye' }),
  ];
}

/** Refuses only what no model could have sent. The tool judges the rest, and answers as it would a model. */
export function readInput({ tool, input }: HandCall): Json {
  const example = JSON.stringify(
    examplesFor({ width: 0, height: 0 }).find((each) => each.tool === tool)?.input,
  );
  let parsed: unknown;
  try {
    parsed = JSON.parse(input.trim());
  } catch (error) {
    throw new InputError(`The input is not JSON (${messageOf(error)}). Write it like ${example}`);
  }
  if (!isObject(parsed)) throw new InputError(`The input must be a JSON object, like ${example}`);
  if (tool === 'computer' && !ACTIONS.some((action) => action === parsed.action))
    throw new InputError(`"action" must be one of: ${ACTIONS.join(', ')}.`);
  return parsed;
}
