import { isObject } from '#shared/budget/json';
import { ReplyBlock, type ToolCall } from '#shared/log/content';
import type { Dialect, Item, Response } from '../exchange';
import { countOf, type Fields, fieldsOf, listOf, stringOf } from '../fields';
import { roleOf, unknownBlock } from './common';
import { completionOf } from './openai/chunks';
import {
  assistantItem,
  assistantItems,
  hasPart,
  isMarked,
  markedIf,
  replyBlocks,
  resultItem,
  splitSystem,
  toolCall,
  userItems,
} from './openai/content';
import { CUT_STREAM, failureOf, usageOf } from './openai/outcome';
import { toolsOf } from './openai/tools';

const OTHER_APIS_PARTS = ['image', 'tool_use', 'tool_result', 'input_text', 'input_image', 'output_text'];
const STOP_REASONS = new Map<unknown, string>([
  ['stop', 'end_turn'],
  ['tool_calls', 'tool_use'],
  ['function_call', 'tool_use'],
  ['length', 'max_tokens'],
  ['content_filter', 'refusal'],
]);

function isChat(list: unknown[]): boolean {
  const isOfAnotherApi = (message: unknown): boolean =>
    hasPart(message, OTHER_APIS_PARTS) || ('call_id' in fieldsOf(message) && !fieldsOf(message).role);
  return list.some((message) => stringOf(fieldsOf(message).role)) && !list.some(isOfAnotherApi);
}

function callOf(call: Fields): ToolCall {
  const { name, arguments: written, input } = fieldsOf(call.function ?? call.custom);
  return toolCall(call.id ?? name, name, written ?? input);
}

function replyItems(message: Fields): Item[] {
  // The older `function_call` has no id, and is answered by name.
  const calls = isObject(message.function_call) ? [{ function: message.function_call }] : message.tool_calls;
  return [
    ...listOf(message.thinking_blocks).map((block) =>
      assistantItem(ReplyBlock.safeParse(block).data ?? unknownBlock(block)),
    ),
    ...assistantItems(message.content || message.refusal),
    ...listOf(calls).map((call) => markedIf(isMarked(call), assistantItem(callOf(fieldsOf(call))))),
  ];
}

function itemsOf(message: Fields): Item[] {
  switch (roleOf(message)) {
    case 'assistant':
      return replyItems(message);
    case 'tool':
    case 'function':
      return [resultItem(message.tool_call_id ?? message.name, message.content)];
    default:
      return userItems(message.content);
  }
}

export function chatItems(message: unknown): Item[] {
  if (!isObject(message) || !(message.role || message.content))
    return [{ role: 'user', block: unknownBlock(message) }];
  const items = itemsOf(message);
  return items.map((item, index) => markedIf(isMarked(message) && index === items.length - 1, item));
}

function response(body: unknown): Response | undefined {
  const { id, model, choices, usage } = fieldsOf(body);
  const { message, finish_reason: finish } = fieldsOf(listOf(choices)[0]);
  if (!isObject(message)) return failureOf(body);
  return {
    id: stringOf(id),
    model: stringOf(model),
    content: replyBlocks(replyItems(message)),
    stopReason: STOP_REASONS.get(finish) ?? stringOf(finish),
    usage: usageOf(usage),
  };
}

/** OpenAI's chat completions, also as LiteLLM extends them for Claude. */
export const chat: Dialect = {
  request(body) {
    if (!isObject(body) || body.system || !isChat(listOf(body.messages))) return undefined;
    const { system, marked, rest } = splitSystem(listOf(body.messages));
    const tools = toolsOf(body.tools ?? body.functions);
    const betas = fieldsOf(body.extra_headers ?? body.headers)['anthropic-beta'];
    return {
      ...tools,
      marked: marked || tools.marked,
      model: stringOf(body.model),
      system,
      maxTokens: countOf(body.max_completion_tokens ?? body.max_tokens),
      options: isObject(body.thinking) ? { thinking: body.thinking } : undefined,
      betas: stringOf(betas)?.match(/[^,\s]+/g) ?? undefined,
      items: rest.flatMap(chatItems),
    };
  },

  history(list) {
    if (!isChat(list)) return undefined;
    const { system, rest } = splitSystem(list);
    return { items: rest.flatMap(chatItems), system };
  },

  response,

  stream(events) {
    const chunks = events.map(fieldsOf);
    const failure = chunks.map(failureOf).find(Boolean);
    if (failure || !chunks.some(({ choices }) => Array.isArray(choices))) return failure;
    return response(completionOf(chunks)) ?? CUT_STREAM;
  },
};
