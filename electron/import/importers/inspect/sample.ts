import { isObject } from '#shared/budget/json';
import type { Usage } from '#shared/log/events';
import { toolsOf } from '../../../traffic/dialects/openai/tools';
import type { Response, TrafficEntry, TrafficRequest } from '../../../traffic/exchange';
import { countOf, type Fields, fieldsOf, listOf, stringOf } from '../../../traffic/fields';
import { requestIn } from '../bodies';
import { isoTimeOf } from '../runs/steps';
import { historyOf, replyOf } from './messages';

const ATTACHMENT = /^(?:attachment|tc):\/\//;
const STOP_REASONS = new Map<unknown, string>([
  ['stop', 'end_turn'],
  ['tool_calls', 'tool_use'],
  ['model_length', 'model_context_window_exceeded'],
  ['content_filter', 'refusal'],
]);

/** Puts back the images and long texts, which a sample holds once each. */
function resolved(value: unknown, attachments: Fields): unknown {
  if (typeof value === 'string')
    return (ATTACHMENT.test(value) && stringOf(attachments[value.replace(ATTACHMENT, '')])) || value;
  if (Array.isArray(value)) return value.map((each) => resolved(each, attachments));
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, resolved(each, attachments)]));
}

/** Newer logs hold each message once too, and name ranges of that pool. */
function pooled(ranges: unknown, pool: unknown): unknown[] | undefined {
  if (!Array.isArray(ranges)) return undefined;
  return ranges
    .map(listOf)
    .flatMap(([start, end]) => listOf(pool).slice(countOf(start) ?? 0, countOf(end) ?? 0));
}

/** Older logs keep the events of a tool or a subtask inside its own. */
function flattened(events: unknown): Fields[] {
  return listOf(events)
    .map(fieldsOf)
    .flatMap((event) => [event, ...flattened(event.events)]);
}

/** The agent's calls of a model. Scoring comes last, and one answered from Inspect's own cache was never sent. */
function callsOf(sample: Fields): Fields[] {
  const events = flattened(sample.events ?? fieldsOf(sample.transcript).events);
  const scoring = events.findIndex(({ type }) => type === 'scorer' || type === 'scorers');
  return events
    .slice(0, scoring < 0 ? undefined : scoring)
    .filter(({ event, cache }) => event === 'model' && cache !== 'read');
}

/** Whether cached tokens count within the input depends on the provider and the version. The total tells. */
function usageOf(usage: Fields): Usage | undefined {
  const prompt = countOf(usage.input_tokens);
  if (prompt === undefined) return undefined;
  const output = countOf(usage.output_tokens) ?? 0;
  const cacheRead = countOf(usage.input_tokens_cache_read) ?? 0;
  const cacheWrite = countOf(usage.input_tokens_cache_write) ?? 0;
  const isWithin = usage.total_tokens === prompt + output && prompt >= cacheRead && cacheWrite === 0;
  const thinking = countOf(usage.reasoning_tokens) || undefined;
  return { input: isWithin ? prompt - cacheRead : prompt, cacheRead, cacheWrite, output, thinking };
}

function responseOf(error: unknown, output: Fields): Response | undefined {
  const failure = stringOf(error) || stringOf(output.error);
  if (failure) return { failure };
  const { message, stop_reason: stop } = fieldsOf(listOf(output.choices)[0]);
  if (!isObject(message)) return undefined;
  const stopReason = STOP_REASONS.get(stop) ?? stringOf(stop);
  return { content: replyOf(message), stopReason, usage: usageOf(fieldsOf(output.usage)) };
}

/** The provider's body has the cache marks, but no pixels, and is not always logged. Usage shows marks too. */
function withMarks(request: TrafficRequest, sent: TrafficRequest | undefined, usage?: Usage): TrafficRequest {
  const { items, model = '' } = request;
  const isAligned = sent?.items.length === items.length;
  const usesCache = /claude/i.test(model) && usage !== undefined && usage.cacheRead + usage.cacheWrite > 0;
  return {
    ...request,
    marked: sent ? sent.marked : usesCache,
    isHourMark: sent?.isHourMark,
    items: items.map((item, index) => {
      if (!isAligned) return { ...item, marked: usesCache && index === items.length - 1 };
      return { ...item, marked: sent.items[index]?.marked, isHourMark: sent.items[index]?.isHourMark };
    }),
  };
}

/** Inspect puts its provider, and sometimes a cloud, before a model's name. */
function modelOf(name: unknown): string | undefined {
  return stringOf(name)?.split('/').at(-1);
}

function exchangeOf(event: Fields, sample: Fields, name: string): TrafficEntry {
  const attachments = fieldsOf(sample.attachments ?? fieldsOf(sample.transcript).content);
  const pools = fieldsOf(sample.events_data);
  const input = pooled(event.input_refs, pools.messages ?? sample.message_pool) ?? event.input;
  const { items, system } = historyOf(listOf(resolved(input, attachments)));
  const response = responseOf(event.error, fieldsOf(resolved(event.output, attachments)));

  const call = fieldsOf(event.call);
  const messages = pooled(call.call_refs, pools.calls ?? sample.call_pool);
  const sent = requestIn(messages ? { ...fieldsOf(call.request), messages } : call.request);

  const model = modelOf(event.model);
  const opening = items.find(({ block }) => block.type === 'text')?.block;
  const request = {
    ...toolsOf(resolved(event.tools, attachments)),
    model,
    system,
    items,
    maxTokens: countOf(fieldsOf(event.config).max_tokens),
    at: isoTimeOf(event.timestamp),
    // A subagent or a helper model opens with other words than the sample's own agent.
    conversation: JSON.stringify([name, model, opening]),
  };
  const usage = response && 'usage' in response ? response.usage : undefined;
  return { type: 'exchange', request: withMarks(request, sent, usage), response };
}

/** A sample's requests, or else its messages. `name` is unique in the log, and `model` is the evaluation's. */
export function* entriesOfSample(sample: Fields, name: string, model: unknown): Generator<TrafficEntry> {
  const calls = callsOf(sample);
  for (const event of calls) yield exchangeOf(event, sample, name);
  if (calls.length > 0) return;
  const { items, system } = historyOf(listOf(resolved(sample.messages, fieldsOf(sample.attachments))));
  if (items.length > 0)
    yield { type: 'history', conversation: name, items, preamble: { system, model: modelOf(model) } };
}
