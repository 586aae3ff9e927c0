import { isObject } from '#shared/budget/json';
import { problem, type Response, type TrafficEntry, type TrafficRequest } from '../../traffic/exchange';
import { type Fields, fieldsOf } from '../../traffic/fields';
import type { Importer, LogRecord, LogValue } from '../reading/source';
import { firstOf, historyIn, requestIn, responseIn } from './bodies';
import { countsTokens, type Headers, headersOf, outcomeOf, timeOf, withHeaders } from './http';

/** Where loggers put a body. */
const REQUEST_KEYS = ['request', 'request_body', 'requestBody', 'body', 'json_data', 'params'];
const RESPONSE_KEYS = ['response', 'response_body', 'responseBody', 'body', 'body_raw'];
const LOGGED_KEYS = ['timestamp', 'time', 'url', 'headers', ...RESPONSE_KEYS];

/** A record, and whatever it wraps, outermost first. */
function layersOf(value: unknown, keys: string[]): unknown[] {
  const inner = isObject(value) ? firstOf(keys, (key) => value[key] ?? undefined) : undefined;
  return inner === undefined ? [value] : [value, ...layersOf(inner, keys)];
}

function fieldIn(layers: unknown[], pick: (fields: Fields) => unknown): unknown {
  return firstOf(layers.map(fieldsOf), pick);
}

function requestOf(layers: unknown[], bytes?: number): TrafficRequest | undefined {
  const [record] = layers;
  if (Array.isArray(record)) return historyIn(record);
  const request = firstOf(layers, (layer) =>
    requestIn(
      withoutLogged(layer),
      layers.length === 1 && !isLogged(layer) ? bytes : undefined,
      bytes !== undefined,
    ),
  );
  return request && { ...request, at: timeOf(fieldIn(layers, (each) => each.timestamp ?? each.time)) };
}

/** Whether a logger added fields of its own to a body, which then has another length than was sent. */
function isLogged(body: unknown): boolean {
  return LOGGED_KEYS.some((key) => key in fieldsOf(body));
}

function withoutLogged(body: unknown): unknown {
  if (!isLogged(body)) return body;
  return Object.fromEntries(Object.entries(fieldsOf(body)).filter(([key]) => !LOGGED_KEYS.includes(key)));
}

interface Call {
  request: TrafficRequest;
  headers: Headers;
  isCount: boolean;
  /** The Python SDKs log a request again for each retry, with the same key. */
  retryKey: unknown;
  /** What is known so far of the answer. */
  response?: Response;
}

/** The Python SDKs log `extra_body` apart from the body that it is sent in. */
function withExtraBody(record: unknown): unknown {
  const { json_data: body, extra_json: extra } = fieldsOf(record);
  return isObject(body) && isObject(extra)
    ? { ...fieldsOf(record), json_data: { ...body, ...extra } }
    : record;
}

function callOf({ value, bytes, time, isInText }: Omit<LogValue, 'line'>): Call | undefined {
  // Any list in a line of text could pass for one of content blocks.
  if (isInText && Array.isArray(value) && !value.some((item) => fieldsOf(item).role)) return undefined;
  const layers = layersOf(withExtraBody(value), REQUEST_KEYS);
  const request = requestOf(layers, bytes);
  if (!request) return undefined;
  const headers = headersOf(fieldIn(layers, (each) => each.headers));
  const url = fieldIn(layers, (each) => each.url ?? each.path);
  return {
    request: { ...withHeaders(request, headers, url), at: request.at ?? timeOf(time) },
    headers,
    isCount: countsTokens(url),
    retryKey: fieldsOf(value).idempotency_key ?? undefined,
  };
}

export function requestInRecord(value: unknown): TrafficRequest | undefined {
  return callOf({ value })?.request;
}

export function responseInRecord(record: unknown, headers: Headers = new Map()): Response | undefined {
  const layers = layersOf(record, RESPONSE_KEYS);
  const status = fieldIn(layers, (each) => each.status_code ?? each.status);
  return outcomeOf(firstOf(layers, responseIn), status, headers);
}

function* exchangeOf(call: Call | undefined): Generator<TrafficEntry> {
  if (call && !call.isCount) yield { type: 'exchange', request: call.request, response: call.response };
}

/** A response is in its request's record or in the next. In a program's log, other values may come between. */
export async function* exchangesIn(records: AsyncIterable<LogRecord>): AsyncGenerator<TrafficEntry> {
  let waiting: Call | undefined;
  for await (const record of records) {
    const call = 'value' in record ? callOf(record) : undefined;
    const response =
      'value' in record ? responseInRecord(record.value, (call ?? waiting)?.headers) : undefined;
    const isAnswer = !call && waiting !== undefined && (response !== undefined || waiting.isCount);
    if (waiting && isAnswer) waiting.response = response;
    // A status line may be followed by the body that it came with, or by a retry.
    if (!call && 'value' in record && record.isInText && (!response || 'failure' in response)) continue;
    if (call?.retryKey === undefined || call.retryKey !== waiting?.retryKey) yield* exchangeOf(waiting);
    waiting = response ? undefined : call;

    if ('problem' in record) yield problem(record.problem);
    else if (call && response) yield* exchangeOf({ ...call, response });
    else if (!call && !isAnswer)
      yield problem(
        `Line ${record.line} was skipped: it is not a request, or the response to the one before.`,
      );
  }
  yield* exchangeOf(waiting);
}

/** Request bodies or message lists, bare or wrapped. */
export const requests: Importer = {
  format: 'Request bodies',
  recognises: ({ sample }) => sample.some(requestInRecord),
  read: (source) => exchangesIn(source.records()),
};
