import { isObject } from '#shared/budget/json';
import type { WireObject } from '#shared/log/wire';
import type { Dialect, Response } from '../../exchange';
import { countOf, type Fields, fieldsOf, listOf, stringOf } from '../../fields';
import { anthropic } from '../anthropic';
import { base64Of, roleOf } from '../common';

// Converse says the same things as Messages in other words, so each shape is reworded and read as Anthropic's.

const KINDS = ['text', 'image', 'toolUse', 'toolResult', 'reasoningContent', 'document', 'guardContent'];
const STOP_REASONS = new Map<unknown, string>([
  ['guardrail_intervened', 'refusal'],
  ['content_filtered', 'refusal'],
]);

function isConverse(messages: unknown[]): boolean {
  const blocks = messages.flatMap((message) => listOf(fieldsOf(message).content)).map(fieldsOf);
  return blocks.every(({ type }) => !type) && blocks.some((block) => KINDS.some((kind) => block[kind]));
}

function imageOf({ source }: Fields): WireObject {
  const { bytes, s3Location } = fieldsOf(source);
  return { type: 'image', source: { data: base64Of(bytes), file_id: stringOf(fieldsOf(s3Location).uri) } };
}

function thoughtOf({ reasoningText, redactedContent }: Fields): WireObject {
  const { text = '', signature = '' } = fieldsOf(reasoningText);
  return redactedContent
    ? { type: 'redacted_thinking', data: base64Of(redactedContent) }
    : { type: 'thinking', thinking: text, signature };
}

function blockOf(block: Fields): WireObject {
  const { text, json, image, toolUse, toolResult, reasoningContent, guardContent } = block;
  if (typeof text === 'string') return { type: 'text', text };
  if (json !== undefined) return { type: 'text', text: JSON.stringify(json) };
  if (isObject(image)) return imageOf(image);
  if (isObject(reasoningContent)) return thoughtOf(reasoningContent);
  if (isObject(guardContent)) return blockOf({ ...guardContent, text: fieldsOf(guardContent.text).text });
  if (isObject(toolUse))
    return { type: 'tool_use', id: toolUse.toolUseId, name: toolUse.name, input: toolUse.input ?? {} };
  if (!isObject(toolResult)) return { ...block, type: Object.keys(block)[0] ?? 'unknown' };
  const { toolUseId, content, status } = toolResult;
  return {
    type: 'tool_result',
    tool_use_id: toolUseId,
    content: reworded(content, blockOf),
    is_error: status === 'error',
  };
}

function toolOf(tool: Fields): WireObject {
  const { name, description, inputSchema } = fieldsOf(tool.toolSpec ?? tool.systemTool);
  return { name, description, input_schema: fieldsOf(inputSchema).json ?? { type: 'object' } };
}

/** A cache point is an entry of its own, and marks the one before it. */
function reworded(list: unknown, reword: (entry: Fields) => WireObject): WireObject[] {
  const entries: WireObject[] = [];
  for (const entry of listOf(list).map(fieldsOf)) {
    const last = entries.at(-1);
    if (!entry.cachePoint) entries.push(reword(entry));
    else if (last) last.cache_control = { type: 'ephemeral', ttl: fieldsOf(entry.cachePoint).ttl };
  }
  return entries;
}

function messagesOf(list: unknown[]): WireObject[] {
  return list.map((message) => ({
    role: roleOf(message),
    content: reworded(fieldsOf(message).content, blockOf),
  }));
}

function choiceOf({ toolChoice }: Fields): WireObject {
  const [type] = Object.keys(fieldsOf(toolChoice));
  return type ? { tool_choice: { type, ...fieldsOf(fieldsOf(toolChoice).tool) } } : {};
}

function usageOf(reported: unknown): WireObject {
  const usage = fieldsOf(reported);
  const forAnHour = listOf(usage.cacheDetails)
    .map(fieldsOf)
    .find(({ ttl }) => ttl === '1h');
  return {
    input_tokens: usage.inputTokens,
    output_tokens: usage.outputTokens,
    cache_read_input_tokens: usage.cacheReadInputTokens,
    cache_creation_input_tokens: usage.cacheWriteInputTokens,
    cache_creation: { ephemeral_1h_input_tokens: forAnHour?.inputTokens },
  };
}

/** AWS's errors hold a message and nothing else. */
function failureOf(body: Fields): Response | undefined {
  const failure = stringOf(body.message ?? body.Message);
  return failure && Object.keys(body).length === 1 ? { failure } : undefined;
}

function deltaOf({ text, toolUse, reasoningContent }: Fields): WireObject {
  const { text: thinking, signature, redactedContent: data } = fieldsOf(reasoningContent);
  return { text, partial_json: fieldsOf(toolUse).input, thinking, signature, data };
}

/** Only a call announces its block. Any other begins with its first piece. */
function openingOf({ start, delta }: Fields): WireObject {
  const { reasoningContent } = fieldsOf(delta);
  if (isObject(start)) return blockOf(start);
  if (!isObject(reasoningContent)) return { type: 'text', text: '' };
  return reasoningContent.redactedContent ? { type: 'redacted_thinking' } : thoughtOf({});
}

function eventsOf(events: Fields[]): WireObject[] {
  const opened = new Set<number>();
  return events.flatMap(({ messageStart, contentBlockStart, contentBlockDelta, messageStop, metadata }) => {
    if (messageStart) return { type: 'message_start', message: {} };
    if (metadata) return { type: 'message_delta', delta: {}, usage: usageOf(fieldsOf(metadata).usage) };
    if (messageStop) return { type: 'message_delta', delta: stopOf(fieldsOf(messageStop)) };
    const piece = fieldsOf(contentBlockStart ?? contentBlockDelta);
    const index = countOf(piece.contentBlockIndex);
    if (index === undefined) return [];
    const more: WireObject[] = [
      { type: 'content_block_delta', index, delta: deltaOf(fieldsOf(piece.delta)) },
    ];
    if (!opened.has(index))
      more.unshift({ type: 'content_block_start', index, content_block: openingOf(piece) });
    opened.add(index);
    return more;
  });
}

function stopOf({ stopReason }: Fields): WireObject {
  return { stop_reason: STOP_REASONS.get(stopReason) ?? stopReason ?? null };
}

/** Bedrock's Converse API. */
export const converse: Dialect = {
  request(body) {
    if (!isObject(body) || !isConverse(listOf(body.messages))) return undefined;
    const own = fieldsOf(body.additionalModelRequestFields);
    const config = fieldsOf(body.toolConfig);
    const request = anthropic.request({
      ...own,
      ...choiceOf(config),
      // The rest of an ARN holds an account's number.
      model: stringOf(body.modelId)?.split('/').at(-1),
      max_tokens: countOf(fieldsOf(body.inferenceConfig).maxTokens),
      system: reworded(body.system, blockOf),
      tools: [...listOf(own.tools), ...reworded(config.tools, toolOf)],
      betas: own.anthropic_beta,
      messages: messagesOf(listOf(body.messages)),
    });
    return request && { ...request, body, isMessages: false };
  },

  history: (list) => (isConverse(list) ? anthropic.history(messagesOf(list)) : undefined),

  response(value) {
    const body = fieldsOf(value);
    const { message } = fieldsOf(body.output);
    if (!isObject(message)) return failureOf(body);
    const content = reworded(message.content, blockOf);
    return anthropic.response({ content, ...stopOf(body), usage: usageOf(body.usage) });
  },

  stream(data) {
    const events = data.map(fieldsOf);
    const [, exception] = events.flatMap(Object.entries).find(([kind]) => kind.endsWith('Exception')) ?? [];
    if (exception) return { failure: stringOf(fieldsOf(exception).message) ?? 'The stream failed.' };
    return anthropic.stream(eventsOf(events));
  },
};
