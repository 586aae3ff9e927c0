import type { Image, Part, ReplyBlock, ToolCall } from './content';
import type { Setup } from './events';
import { type Budget, resultsKept } from './options';

// How our blocks look in a request body. Stored sessions are rebuilt byte for byte from these
// functions, so a change to their output needs a new format version.

declare const TextEncoder: new () => { encode(text: string): Uint8Array };

export type Role = 'user' | 'assistant';
export type WireObject = Record<string, unknown>;

export interface ToolResult {
  type: 'tool_result';
  call: ToolCall;
  parts: Part[];
  isError: boolean;
}

export type Block = Part | ReplyBlock | ToolResult;

export interface WireMessage {
  role: Role;
  content: WireObject[];
}

export interface ApiRequest {
  body: WireObject;
  betas: string[];
}

export const CACHE_MARK = { cache_control: { type: 'ephemeral' } } as const;
export const HOUR_MARK = { cache_control: { ...CACHE_MARK.cache_control, ttl: '1h' } } as const;

/** Stands for a tool result that held nothing. */
export const NO_OUTPUT = '(no output)';

const encoder = new TextEncoder();

export function utf8Length(text: string): number {
  // Nearly all text is ASCII, and encoding it only to count it is most of the time a long log takes to open.
  return /[^\0-\x7f]/.test(text) ? encoder.encode(text).length : text.length;
}

export function lengthAsBase64(bytes: number): number {
  return 4 * Math.ceil(bytes / 3);
}

export function jsonLength(value: unknown): number {
  return utf8Length(JSON.stringify(value));
}

/** The API refuses a whole request over one lone surrogate. */
function wellFormed<Value>(value: Value): Value;
function wellFormed(value: unknown): unknown {
  if (typeof value === 'string') return value.toWellFormed();
  if (Array.isArray(value)) return value.map(wellFormed);
  if (value === null || typeof value !== 'object') return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [wellFormed(key), wellFormed(item)]));
}

/** The API refuses blank text too. */
export function isSendable(block: Block): boolean {
  return block.type !== 'text' || block.text.trim() !== '';
}

export function isThinking(block: Block | undefined): boolean {
  return block?.type === 'thinking' || block?.type === 'redacted_thinking';
}

export function toolResult(call: ToolCall, parts: Part[], isError: boolean): ToolResult {
  // An error must have text, and nothing else.
  const kept = parts.filter((part) => isSendable(part) && !(isError && part.type === 'image'));
  const fallback: Part = { type: 'text', text: isError ? 'The action failed.' : NO_OUTPUT };
  return { type: 'tool_result', call, parts: kept.length > 0 ? kept : [fallback], isError };
}

export function imagesIn(block: Block): Image[] {
  if (block.type === 'tool_result') return block.parts.flatMap(imagesIn);
  return block.type === 'image' ? [block] : [];
}

export function wireText(text: string): WireObject {
  return { type: 'text', text: wellFormed(text) };
}

export function wireImage({ ref }: Image, base64: string): WireObject {
  return { type: 'image', source: { type: 'base64', media_type: ref.mediaType, data: base64 } };
}

export function wireBlock(block: Block, renderImage: (image: Image) => WireObject): WireObject {
  switch (block.type) {
    case 'text':
      return wireText(block.text);
    case 'image':
      return renderImage(block);
    case 'thinking':
      return { type: block.type, thinking: wellFormed(block.thinking), signature: block.signature };
    case 'redacted_thinking':
      return { type: block.type, data: block.data };
    case 'tool_use': {
      const { type, id, name, input, toolset_name } = block;
      return wellFormed({ type, id, toolset_name, name, input });
    }
    case 'tool_result':
      return {
        type: block.type,
        tool_use_id: block.call.id,
        toolset_name: block.call.toolset_name,
        content: block.parts.map((part) => wireBlock(part, renderImage)),
        is_error: block.isError || undefined,
      };
    case 'other':
      return wellFormed(block.block);
  }
}

export function clearingField(kept: number): WireObject {
  const count = { type: 'tool_uses', value: kept };
  return {
    context_management: { edits: [{ type: 'clear_tool_uses_20250919', trigger: count, keep: count }] },
  };
}

export function wireBetas(setup: Setup, budget: Budget): string[] {
  return resultsKept(budget) ? [...setup.betas, 'context-management-2025-06-27'] : setup.betas;
}

export function wireBody(setup: Setup, budget: Budget, messages: WireMessage[]): WireObject {
  // The note follows the mark, so that moving N to or from 0 keeps the tools and prompt cached.
  const note = budget.keep === 0 ? [wireText(setup.noImagesNote)] : [];
  const kept = resultsKept(budget);
  const mark = setup.plainTools ? {} : CACHE_MARK;
  return {
    model: setup.model,
    max_tokens: setup.maxTokens,
    ...setup.options,
    ...(kept && clearingField(kept)),
    tools: setup.tools,
    system: [...(setup.system ? [{ ...wireText(setup.system), ...mark }] : []), ...note],
    messages,
    stream: true,
  };
}
