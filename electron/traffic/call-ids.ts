import { isObject } from '#shared/budget/json';
import type { ToolCall } from '#shared/log/content';
import { sha256 } from '../store/content/images';
import type { Item, Response } from './exchange';

// Gemini's calls may have no id, and a client may add or drop one when it echoes a call. Ours follow from
// what a call says, and from how often its request has said the same.

const PREFIX = 'unnamed_';

function sortedKeys(_name: string, value: unknown): unknown {
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** Adds the id that it gives to `taken`. */
export function namedCall(name: string, input: unknown, taken: Set<string>): ToolCall {
  const digest = sha256(Buffer.from(JSON.stringify([name, input], sortedKeys))).slice(0, 16);
  let repeat = 1;
  while (taken.has(`${PREFIX}${digest}_${repeat}`)) repeat++;
  const id = `${PREFIX}${digest}_${repeat}`;
  taken.add(id);
  return { type: 'tool_use', id, name, input };
}

/** Returns what gives a reply's calls the ids that they will have after those of its request. */
export function namerAfter(items: Item[]): (response: Response) => Response {
  const taken = new Set(items.flatMap(({ block }) => (block.type === 'tool_use' ? block.id : [])));
  return (response) => {
    if ('failure' in response) return response;
    const content = response.content.map((block) =>
      block.type === 'tool_use' && block.id.startsWith(PREFIX)
        ? namedCall(block.name, block.input, taken)
        : block,
    );
    return { ...response, content };
  };
}
