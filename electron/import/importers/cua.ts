import { isObject } from '#shared/budget/json';
import { chat } from '../../traffic/dialects/chat';
import { userItems } from '../../traffic/dialects/openai/content';
import { responses, responsesItems } from '../../traffic/dialects/responses';
import { problem, type TrafficEntry, type TrafficRequest } from '../../traffic/exchange';
import { type Fields, fieldsOf, listOf, stringOf } from '../../traffic/fields';
import type { Importer, LogSource } from '../reading/source';
import { type Artifact, artifactsOf, Screenshots } from './runs/cua-files';
import { readObject } from './runs/folder';

/** A version 1 UUID counts tenths of a microsecond from the Gregorian reform. */
const UUID_EPOCH = Date.UTC(1582, 9, 15);
const UUID_TICKS_PER_MS = 10_000;
const NO_RESULT = { failure: 'cua logged no result for this request.' };

function timeOf({ created_at: ticks }: Fields): number | undefined {
  const time = Math.round(Number(stringOf(ticks)) / UUID_TICKS_PER_MS) + UUID_EPOCH;
  return Number.isSafeInteger(time) && time > 0 ? time : undefined;
}

function isMetadata(file: Fields | undefined): file is Fields {
  return typeof file?.trajectory_id === 'string' && isObject(file.kwargs);
}

function isCall({ kind }: Artifact): boolean {
  return kind === 'api_start' || kind === 'api_result';
}

function requestOf(file: Fields): TrafficRequest | undefined {
  const { messages, ...rest } = fieldsOf(file.kwargs);
  const request = chat.request(file.kwargs) ?? responses.request({ input: messages, ...rest });
  return request && { ...request, at: timeOf(file) };
}

function exchange(request: TrafficRequest, file: Fields): TrafficEntry {
  const result = file.result ?? file.response;
  return { type: 'exchange', request, response: chat.response(result) ?? responses.response(result) };
}

async function* readCalls(source: LogSource, artifacts: Artifact[]): AsyncIterable<TrafficEntry> {
  const screenshots = new Screenshots(source);
  let started: TrafficRequest | undefined;
  for (const artifact of artifacts) {
    await screenshots.note(artifact);
    if (!isCall(artifact)) continue;
    const file = await readObject(source, artifact.path);
    const logged = file && requestOf(file);
    if (!logged) {
      yield problem(`${artifact.path} was skipped: it does not hold a readable request.`);
      continue;
    }
    const request = { ...logged, items: screenshots.restore(logged.items) };
    if (artifact.kind === 'api_result') yield exchange({ ...request, at: started?.at ?? request.at }, file);
    else if (started) yield { type: 'exchange', request: started, response: NO_RESULT };
    started = artifact.kind === 'api_start' ? request : undefined;
  }
  if (started) yield { type: 'exchange', request: started };
}

/** metadata.json has a finished run's history with its images, but not what each request held. */
function historyOf(metadata: Fields): TrafficEntry {
  const { messages, model } = fieldsOf(metadata.kwargs);
  const opening = Array.isArray(messages) ? messages.flatMap(responsesItems) : userItems(messages);
  const items = [...opening, ...listOf(metadata.new_items).flatMap(responsesItems)];
  return { type: 'history', items, preamble: { model: stringOf(model) }, at: timeOf(metadata) };
}

export const cua: Importer = {
  format: 'cua',
  companions: ['metadata.json'],

  async recognises(source) {
    if (source.isFolder)
      return (
        (await artifactsOf(source)).some(isCall) || isMetadata(await readObject(source, 'metadata.json'))
      );
    const file = fieldsOf(source.sample[0]);
    return source.sample.length === 1 && (requestOf(file) !== undefined || isMetadata(file));
  },

  async *read(source) {
    const file = fieldsOf(source.sample[0]);
    if (!source.isFolder && typeof file.trajectory_id !== 'string') {
      const request = requestOf(file);
      if (request) yield exchange(request, file);
      return;
    }
    const artifacts = await artifactsOf(source);
    if (artifacts.some(isCall)) yield* readCalls(source, artifacts);
    else yield historyOf(source.isFolder ? fieldsOf(await readObject(source, 'metadata.json')) : file);
  },
};
