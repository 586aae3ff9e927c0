import { plural, truncate } from '#shared/format';
import type { ToolCall } from '#shared/log/content';
import { type Action, isComputerCall, parseAction } from '#shared/tools/calls';

const LONGEST_QUOTE = 48;

const GESTURES = {
  screenshot: 'Looks at the screen',
  zoom: 'Takes a closer look',
  cursor_position: 'Checks where the pointer is',
  mouse_move: 'Moves the pointer',
  left_mouse_down: 'Holds the mouse button down',
  left_mouse_up: 'Lets go of the mouse button',
  left_click_drag: 'Drags',
  left_click: 'Clicks',
  right_click: 'Right-clicks',
  middle_click: 'Middle-clicks',
  double_click: 'Double-clicks',
  triple_click: 'Triple-clicks',
};

const KEY_NAMES = new Map([
  ['return', 'Enter'],
  ['kp_enter', 'Enter'],
  ['backspace', 'Backspace'],
]);

const FILE_VERBS = new Map<unknown, string>([
  ['view', 'Reads'],
  ['create', 'Writes'],
]);

function shorten(text: string): string {
  const line = text.slice(0, 4 * LONGEST_QUOTE).replace(/\s+/g, ' ');
  return truncate(line.trim(), LONGEST_QUOTE);
}

function quote(text: string): string {
  return `“${shorten(text)}”`;
}

/** From X11's names to those on a keyboard: `ctrl+Page_Down` is Ctrl+Page Down. */
function chord(keys: string): string {
  return shorten(keys)
    .split('+')
    .map((key) => KEY_NAMES.get(key.toLowerCase()) ?? key.charAt(0).toUpperCase() + key.slice(1))
    .join('+')
    .replaceAll('_', ' ');
}

function wordAction(action: Action): string {
  switch (action.action) {
    case 'type':
      return action.text.trim() === '' ? 'Types' : `Types ${quote(action.text)}`;
    case 'key':
      return `Presses ${chord(action.text)}${(action.repeat ?? 1) > 1 ? ` ${action.repeat} times` : ''}`;
    case 'hold_key':
      return `Holds ${chord(action.text)} for ${plural(action.duration, 'second')}`;
    case 'scroll':
      return `Scrolls ${action.scroll_direction}`;
    case 'wait':
      return `Waits ${plural(action.duration, 'second')}`;
    default:
      return GESTURES[action.action];
  }
}

/** Any tool call, however malformed, for an audience: no coordinates and no names from the API. */
export function wordCall(call: ToolCall): string {
  if (isComputerCall(call)) {
    const action = parseAction(call).data;
    return action ? wordAction(action) : 'Uses the desktop';
  }
  const { command, path }: Record<string, unknown> = Object(call.input);
  switch (call.name) {
    case 'bash':
      return typeof command === 'string' && command !== '' ? `Runs ${quote(command)}` : 'Uses the shell';
    case 'str_replace_based_edit_tool':
      return `${FILE_VERBS.get(command) ?? 'Edits'} ${typeof path === 'string' && path !== '' ? quote(path) : 'a file'}`;
    case 'recall_image':
      return 'Looks back at an earlier picture';
    case 'spawn_agent':
      return 'Starts another agent';
    case 'message_agent':
      return 'Writes to another agent';
    default:
      return `Uses the tool ${quote(call.name.replaceAll('_', ' '))}`;
  }
}
