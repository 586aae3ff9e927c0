import { isObject } from '#shared/budget/json';
import type { Dialect, Item, Response } from '../exchange';
import { countOf, type Fields, fieldsOf, listOf, stringOf } from '../fields';
import { roleOf, unknownBlock } from './common';
import { computerInput } from './openai/computer';
import {
  assistantItem,
  assistantItems,
  hasPart,
  piecesOf,
  replyBlocks,
  resultItem,
  splitSystem,
  toolCall,
  userItems,
} from './openai/content';
import { CUT_STREAM, failureOf, usageOf } from './openai/outcome';
import { toolsOf } from './openai/tools';

const OWN_PARTS = ['input_text', 'input_image', 'input_file', 'output_text'];
const LAST_EVENTS: unknown[] = ['response.completed', 'response.incomplete', 'response.failed'];

function isOwnItem(value: unknown): boolean {
  const { type, call_id: call } = fieldsOf(value);
  const isCallOrOutput = typeof call === 'string' && /_call(_output)?$/.test(stringOf(type) ?? '');
  return isCallOrOutput || type === 'reasoning' || hasPart(value, OWN_PARTS);
}

export function responsesItems(value: unknown): Item[] {
  const item = fieldsOf(value);
  const type = stringOf(item.type) ?? (item.role || item.content ? 'message' : '');
  switch (type) {
    case 'message':
      return roleOf(item) === 'assistant' ? assistantItems(item.content) : userItems(item.content);
    case 'function_call':
    case 'custom_tool_call':
      return [assistantItem(toolCall(item.call_id, item.name, item.arguments ?? item.input))];
    case 'computer_call':
      return [assistantItem(toolCall(item.call_id, 'computer', computerInput(item)))];
    case 'function_call_output':
    case 'custom_tool_call_output':
    case 'computer_call_output':
      return [resultItem(item.call_id, item.output)];
    case 'reasoning':
      // Not a thinking block, which Claude must have signed. Its ciphertext is no measure of its tokens.
      return [assistantItem(unknownBlock({ type, summary: listOf(item.summary) }))];
    default: {
      // An echo may lose these two.
      const { id: _id, status: _status, ...lasting } = item;
      if (/_(call|request|list_tools)$/.test(type)) return [assistantItem(unknownBlock(lasting))];
      return [{ role: 'user', block: unknownBlock(value) }];
    }
  }
}

function readHistory(list: unknown[]): { items: Item[]; system?: string } {
  const { system, rest } = splitSystem(list);
  return { items: rest.flatMap(responsesItems), system };
}

function continuationOf({ previous_response_id: previous, conversation }: Fields): string | undefined {
  return stringOf(previous) || (conversation ? '' : undefined);
}

function stopReasonOf(body: Fields, hasCalls: boolean): string {
  const { reason } = fieldsOf(body.incomplete_details);
  if (reason === 'max_output_tokens') return 'max_tokens';
  if (reason === 'content_filter') return 'refusal';
  return hasCalls ? 'tool_use' : 'end_turn';
}

function response(body: unknown): Response | undefined {
  const failure = failureOf(body);
  if (failure || !isObject(body) || !Array.isArray(body.output)) return failure;
  const content = replyBlocks(body.output.flatMap(responsesItems));
  const hasCalls = content.some((block) => block.type === 'tool_use');
  return {
    id: stringOf(body.id),
    model: stringOf(body.model),
    content,
    stopReason: stopReasonOf(body, hasCalls),
    usage: usageOf(body.usage),
  };
}

/** OpenAI's Responses API. */
export const responses: Dialect = {
  request(body) {
    if (!isObject(body) || 'messages' in body) return undefined;
    const { input } = body;
    const list = typeof input === 'string' ? [{ role: 'user', content: input }] : listOf(input);
    // Embeddings and tool calls have an `input` too.
    const isConversation =
      typeof input === 'string'
        ? typeof body.model === 'string' && !body.model.includes('embed')
        : list.some((item) => isOwnItem(item) || fieldsOf(item).role);
    if (!isConversation) return undefined;

    const { items, system } = readHistory(list);
    const instructions = [...piecesOf(stringOf(body.instructions)), ...piecesOf(system)];
    return {
      ...toolsOf(body.tools),
      model: stringOf(body.model),
      system: instructions.join('\n\n') || undefined,
      maxTokens: countOf(body.max_output_tokens),
      continues: continuationOf(body),
      items,
    };
  },

  history: (list) => (list.some(isOwnItem) ? readHistory(list) : undefined),

  response,

  stream(data) {
    const events = data.map(fieldsOf);
    if (!events.some(({ type }) => stringOf(type)?.startsWith('response.'))) return undefined;
    const error = events.find(({ type }) => type === 'error');
    if (error)
      return { failure: stringOf(error.message ?? fieldsOf(error.error).message) ?? 'The stream failed.' };

    const last = events.findLast(({ type }) => LAST_EVENTS.includes(type));
    if (!last) return CUT_STREAM;
    // Some servers do not repeat the output in the last event.
    const whole = fieldsOf(last.response);
    const streamed = events
      .filter(({ type }) => type === 'response.output_item.done')
      .map(({ item }) => item);
    return response({ ...whole, output: listOf(whole.output).length > 0 ? whole.output : streamed });
  },
};
