import { z } from 'zod';
import type { Point, Rect } from '../geometry';
import type { ToolCall } from '../log/content';

export type ActionKind = 'computer' | 'bash' | 'editor';

/** What is known of a tool wherever its calls are shown or counted. Its work is in electron/agent/tools/. */
interface ToolTraits {
  /** What it does to the desktop. A replay repeats the calls of every tool that has one. */
  kind: ActionKind | undefined;
  /** The words of a call's label, of which only strings are shown. With none, the label is its name. */
  label(input: Record<string, unknown>): unknown[];
}

export const TOOLS = {
  computer: { kind: 'computer', label: ({ action }) => [action] },
  bash: { kind: 'bash', label: ({ restart, command }) => ['bash', restart === true ? 'restart' : command] },
  str_replace_based_edit_tool: { kind: 'editor', label: ({ command, path }) => [command, path] },
  recall_image: {
    kind: undefined,
    label: ({ image }) => ['recall_image', typeof image === 'number' ? `${image}` : image],
  },
  spawn_agent: { kind: undefined, label: ({ task }) => ['spawn_agent', task] },
  message_agent: { kind: undefined, label: ({ message }) => ['message_agent', message] },
  wait_for_agents: { kind: undefined, label: () => [] },
} satisfies Record<string, ToolTraits>;

export type ToolName = keyof typeof TOOLS;

/** A call to a toolset is named after its action, and not after its tool. */
export function toolNameOf(call: ToolCall): string {
  return call.toolset_name ?? call.name;
}

/** Undefined for another agent's tool, or one that the model made up. */
export function traitsOf(call: ToolCall): ToolTraits | undefined {
  const name = toolNameOf(call);
  return Object.hasOwn(TOOLS, name) ? TOOLS[name as ToolName] : undefined;
}

const MAX_SECONDS = 300;
const MAX_LABEL_LENGTH = 60;

// The descriptions are for a model with plain tools, whose schema is made from these.

const Coordinate = z
  .tuple([z.number(), z.number()])
  .transform(([x, y]): Point => ({ x, y }))
  .describe('[x, y], in pixels from the top left of the screen.');
const Region = z
  .tuple([z.number(), z.number(), z.number(), z.number()])
  .refine(([x0, y0, x1, y1]) => x0 < x1 && y0 < y1, 'expected [x0, y0, x1, y1] with x0 < x1 and y0 < y1')
  .transform(([x0, y0, x1, y1]): Rect => ({ x: x0, y: y0, width: x1 - x0, height: y1 - y0 }))
  .describe('[left, top, right, bottom], in pixels.');
const Seconds = z.number().min(0).max(MAX_SECONDS).describe('In seconds.');
const Chord = z.string().min(1);
/** Keys held during a pointer action. Models name them in `text` or in `key`. */
const modifiers = {
  text: z.string().nullish(),
  key: z.string().nullish().describe('Keys to hold during a click, drag or scroll, such as "shift".'),
};

export const Action = z.discriminatedUnion('action', [
  z.object({ action: z.literal('screenshot') }).describe('Shows the whole screen.'),
  z.object({ action: z.literal('cursor_position') }).describe('Says where the pointer is.'),
  z
    .object({ action: z.enum(['left_mouse_down', 'left_mouse_up']), coordinate: Coordinate.nullish() })
    .describe('Presses or releases the left button.'),
  z
    .object({
      action: z.enum(['left_click', 'right_click', 'middle_click', 'double_click', 'triple_click']),
      coordinate: Coordinate.nullish(),
      ...modifiers,
    })
    .describe('Clicks at the coordinate, or else where the pointer is.'),
  z
    .object({
      action: z.literal('left_click_drag'),
      start_coordinate: Coordinate,
      coordinate: Coordinate,
      ...modifiers,
    })
    .describe('Drags from start_coordinate to coordinate.'),
  z.object({ action: z.literal('mouse_move'), coordinate: Coordinate }).describe('Moves the pointer.'),
  z
    .object({
      action: z.literal('scroll'),
      scroll_direction: z.enum(['up', 'down', 'left', 'right']),
      scroll_amount: z.int().min(0).max(1000).describe('In clicks of the wheel, such as 5.'),
      coordinate: Coordinate.nullish(),
      ...modifiers,
    })
    .describe('Turns the wheel over the coordinate, or else where the pointer is.'),
  z
    .object({
      action: z.literal('type'),
      text: z.string().describe('What to type, or the keys to press or hold.'),
    })
    .describe('Types the text into whatever has the focus.'),
  z
    .object({
      action: z.literal('key'),
      text: Chord,
      repeat: z.int().min(1).max(100).nullish().describe('How many times to press.'),
    })
    .describe('Presses the key or combination in text, such as "Return", "Page_Down" or "ctrl+s".'),
  z
    .object({ action: z.literal('hold_key'), text: Chord, duration: Seconds })
    .describe('Holds down the keys in text.'),
  z.object({ action: z.literal('wait'), duration: Seconds }).describe('Does nothing for a while.'),
  z
    .object({ action: z.literal('zoom'), region: Region })
    .describe('Shows a region enlarged, for reading. Coordinates stay those of the whole screen.'),
]);
export type Action = z.infer<typeof Action>;

export type PointerMark =
  { kind: 'click'; at: Point } | { kind: 'drag'; from: Point; to: Point } | { kind: 'zoom'; region: Rect };

export function isComputerCall(call: ToolCall): boolean {
  return toolNameOf(call) === 'computer';
}

/** The toolset names the action in the call; the older tools name it in the input. */
export function fieldsOf(call: ToolCall): Record<string, unknown> {
  const input = typeof call.input === 'object' ? call.input : null;
  return call.toolset_name ? { ...input, action: call.name } : { ...input };
}

export function parseAction(call: ToolCall): z.ZodSafeParseResult<Action> {
  return Action.safeParse(fieldsOf(call));
}

function actionOf(call: ToolCall): Action | undefined {
  return isComputerCall(call) ? parseAction(call).data : undefined;
}

function formatPoint(point: Point | null | undefined): string | undefined {
  return point ? `${point.x}, ${point.y}` : undefined;
}

function detailsOf(action: Action): unknown[] {
  switch (action.action) {
    case 'screenshot':
    case 'cursor_position':
      return [];
    case 'left_mouse_down':
    case 'left_mouse_up':
    case 'mouse_move':
      return [formatPoint(action.coordinate)];
    case 'left_click_drag':
      return [formatPoint(action.start_coordinate), '→', formatPoint(action.coordinate)];
    case 'scroll':
      return [action.scroll_direction, `${action.scroll_amount}`];
    case 'type':
      return [action.text];
    case 'key':
      return [action.text, (action.repeat ?? 1) > 1 && `×${action.repeat}`];
    case 'hold_key':
      return [action.text, `${action.duration} s`];
    case 'wait':
      return [`${action.duration} s`];
    case 'zoom':
      return [formatPoint(action.region), `${action.region.width}×${action.region.height}`];
    default:
      return [action.text ?? action.key, formatPoint(action.coordinate)];
  }
}

function wordsOf(call: ToolCall): unknown[] {
  const action = actionOf(call);
  if (action) return [action.action, ...detailsOf(action)];
  return traitsOf(call)?.label(fieldsOf(call)) ?? [];
}

/** A short label of one line for any tool call, however malformed. */
export function describeCall(call: ToolCall): string {
  const words = wordsOf(call).filter((word) => typeof word === 'string' && word !== '');
  const label = (words.join(' ') || call.name).replace(/\r?\n/g, '⏎').replace(/\s+/g, ' ');
  const characters = [...label];
  return characters.length > MAX_LABEL_LENGTH
    ? `${characters.slice(0, MAX_LABEL_LENGTH - 1).join('')}…`
    : label;
}

/** What to draw for a call on the screenshot that the model saw, in that screenshot's pixels. */
export function pointerMark(call: ToolCall): PointerMark | undefined {
  const action = actionOf(call);
  if (!action) return undefined;
  if (action.action === 'zoom') return { kind: 'zoom', region: action.region };
  if (action.action === 'left_click_drag') {
    return { kind: 'drag', from: action.start_coordinate, to: action.coordinate };
  }
  return 'coordinate' in action && action.coordinate ? { kind: 'click', at: action.coordinate } : undefined;
}
