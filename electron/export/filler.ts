import { LEFT_OUT } from '#shared/log/left-out';
import { jsonLength, utf8Length } from '#shared/log/wire';
import { textTokens } from '#shared/models/text-tokens';
import { Action, TOOLS } from '#shared/tools/calls';

// Filler has to match its text three ways: in the length of its JSON, in UTF-8 and in tokens.

/** JSON writes these as two characters, and other control characters as six. */
const SHORT_ESCAPE = /["\\\b\f\n\r\t]/g;
const QUOTES = 2;

/** Plain characters that take exactly `bytes`, and say as much as there is room for. */
function plainFiller(bytes: number, label = LEFT_OUT): string {
  const fitting = [label, '…', '-'].find((each) => utf8Length(each) <= bytes) ?? '';
  return fitting + ' '.repeat(bytes - utf8Length(fitting));
}

/** Weighs what `original` does, in bytes and in tokens, and is all white space only if that is. */
export function filler(original: string, label = LEFT_OUT): string {
  if (original.trim() === '') return original;
  const text = original.toWellFormed();
  const bytes = utf8Length(text);
  const short = text.length - text.replace(SHORT_ESCAPE, '').length;
  const long = (jsonLength(text) - QUOTES - bytes - short) / 5;
  const plain = bytes - short - long;
  const tokens = textTokens(text);
  const fits = (each: string): boolean => {
    const missing = tokens - textTokens(each);
    // With blanks alone, a label would read as an earlier release's filler.
    return (
      utf8Length(each) <= plain && missing >= (each === label ? 1 : 0) && missing <= bytes - utf8Length(each)
    );
  };
  let result = [label, '…', '-'].find(fits) ?? '';
  let missing = tokens - textTokens(result);
  let blanks = '';
  // For each length in JSON, a character that is a token and one that is free at the end of a text.
  for (const [room, token, blank] of [
    [plain - utf8Length(result), '~', ' '],
    [short, '\b', '\r'],
    [long, '\u0001', '\v'],
  ] as const) {
    const count = Math.min(room, missing);
    missing -= count;
    result += token.repeat(count);
    blanks += blank.repeat(room - count);
  }
  return result + blanks;
}

/** A value that is `length` long in JSON. */
function jsonFiller(length: number, label = LEFT_OUT): string | number {
  return length < QUOTES ? 0 : plainFiller(length - QUOTES, label);
}

// All that survives of a tool call, a tool or an option once text is left out: the API's own words.

function words(list: string): string[] {
  return list.trim().split(/\s+/);
}

const WORDS = new Set([
  ...Action.options.flatMap(({ shape: { action } }) =>
    'options' in action ? action.options : [...action.values],
  ),
  ...Object.keys(TOOLS),
  ...words(`
    computer_use_preview view create str_replace insert up down left right
    tool_use end_turn stop_sequence pause_turn compaction max_tokens model_context_window_exceeded refusal
    enabled adaptive any tool all tool_reference tool_addition document container_upload server_tool_use mcp_tool_use mcp_toolset
  `),
]);
const TOOL_VERSION =
  /^(computer|computer_toolset|bash|text_editor|memory|web_search|web_fetch|code_execution|clear_thinking|compact)_\d{8}$/;

/** These keep a number, a point or one of the words. */
const SHAPE_FIELDS = new Set(
  words(`
    type name action command coordinate start_coordinate region scroll_direction scroll_amount duration repeat
    restart defer_loading image
  `),
);
/** These keep only their name. */
const TEXT_FIELDS = new Set(
  words('text key path file_text old_str new_str task message format output_format mcp_servers container'),
);
/** Options that bear on the count of tokens. These keep their structure. */
const NESTED_FIELDS = new Set(
  words('thinking tool_choice output_config context_management edits keep trigger value'),
);

function isWord(text: string): boolean {
  return WORDS.has(text) || TOOL_VERSION.test(text);
}

export function wordOrFiller(text: string): string {
  return isWord(text) ? text : filler(text);
}

function isShape(value: unknown): boolean {
  if (typeof value === 'string') return isWord(value);
  if (Array.isArray(value)) return value.length <= 4 && value.every((item) => typeof item === 'number');
  return typeof value === 'number' || typeof value === 'boolean';
}

/** Lone surrogates are replaced before a request is weighed, and a replacement is three bytes shorter. */
function sentLength(value: unknown): number {
  return jsonLength(
    JSON.parse(JSON.stringify(value), (_key, item) =>
      typeof item === 'string' ? item.toWellFormed() : item,
    ),
  );
}

function isObject(value: unknown): value is object {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function nestedWithoutText(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(nestedWithoutText);
  if (isObject(value)) return fieldsWithoutText(value);
  return isShape(value) ? value : jsonFiller(sentLength(value));
}

function isKnown(name: string): boolean {
  return SHAPE_FIELDS.has(name) || TEXT_FIELDS.has(name);
}

function valueWithoutText(name: string, value: unknown, label = LEFT_OUT): unknown {
  return SHAPE_FIELDS.has(name) && isShape(value) ? value : jsonFiller(sentLength(value), label);
}

/** Keeps the fields that it knows. One field with no name takes the weight of all others. */
export function fieldsWithoutText(fields: object, label = LEFT_OUT): Record<string, unknown> {
  const kept: Record<string, unknown> = {};
  for (const [name, value] of Object.entries(fields)) {
    if (NESTED_FIELDS.has(name)) kept[name] = nestedWithoutText(value);
    else if (name === 'description' && typeof value === 'string') kept[name] = filler(value, label);
    else if (isKnown(name)) kept[name] = valueWithoutText(name, value, label);
  }
  const room = sentLength(fields) - jsonLength({ ...kept, '': 0 }) + 1;
  return room > 0 ? { ...kept, '': jsonFiller(room, label) } : kept;
}

/** Each argument costs tokens, so each stays, under a name of the same length. */
function argumentsWithoutText(input: object): Record<string, unknown> {
  const used = new Map<number, number>();
  const entries = Object.entries(input).map(([name, value]) => {
    if (isKnown(name)) return [name, valueWithoutText(name, value)];
    const length = sentLength(name) - QUOTES;
    const count = used.get(length) ?? 0;
    used.set(length, count + 1);
    return [name && count.toString(36).padStart(length, '_'), jsonFiller(sentLength(value))];
  });
  return Object.fromEntries(entries);
}

/** A call's input is an object, unless its model or its log went wrong. */
export function inputWithoutText(input: unknown): unknown {
  if (input === undefined || input === null) return input;
  return isObject(input) ? argumentsWithoutText(input) : jsonFiller(sentLength(input));
}
