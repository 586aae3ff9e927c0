import { text } from '#shared/log/content';
import { assistantItem } from '../../../traffic/dialects/openai/content';
import { type Item, NO_TASK, type TrafficPart } from '../../../traffic/exchange';
import { stringOf } from '../../../traffic/fields';

/** A history opens with the user's words, which some logs leave out. */
export function taskItem(task?: unknown): Item {
  return { role: 'user', block: text(stringOf(task) || NO_TASK) };
}

/** Those of the values that are words, as text blocks. */
export function texts(...values: unknown[]): ReturnType<typeof text>[] {
  return values.flatMap((value) => (typeof value === 'string' && value.trim() ? text(value) : []));
}

export function assistantText(words: unknown): Item[] {
  return texts(words).map(assistantItem);
}

export function answer(call: string, parts: TrafficPart[], isError = false): Item {
  return { role: 'user', block: { type: 'tool_result', call, parts, isError } };
}

/** A time in ISO 8601. One without a zone is taken as UTC, so that it reads the same on every machine. */
export function isoTimeOf(written: unknown): number | undefined {
  const time = stringOf(written)?.replace(' ', 'T') ?? '';
  return Date.parse(/T[\d:.]+$/.test(time) ? `${time}Z` : time) || undefined;
}
