import { basename } from 'node:path';
import { isObject } from '#shared/budget/json';
import { parseJson } from '../../../store/json';
import { problem, type TrafficEntry } from '../../../traffic/exchange';
import { type Fields, fieldsOf, isTooDeep, listOf } from '../../../traffic/fields';
import { tooDeep } from '../../reading/limits';
import type { Importer, LogSource } from '../../reading/source';
import { EVAL_HEADER, EVAL_SAMPLE, evalMembers, isEval } from '../../zip/eval';
import { historyOf, isInspects } from './messages';
import { entriesOfSample } from './sample';

const LOG_START = /^\W*\{\s*"version"\s*:\s*\d+\s*,\s*"status"\s*:\s*"\w+"\s*,\s*"eval"\s*:/;
/** Where Python writes a number that JSON does not have, as Inspect does for a missing score. */
const NOT_A_NUMBER = /(?<=(?:[^\\]":|[[,])\s*)(?:NaN|-?Infinity)(?=\s*[,\]}])/g;

function isLog(value: unknown): boolean {
  return typeof fieldsOf(fieldsOf(value).eval).task === 'string';
}

function isSample(value: unknown): boolean {
  return isObject(value) && 'epoch' in value && 'target' in value && Array.isArray(value.messages);
}

function parsed(text: string, name: string): Fields | undefined {
  const value = parseJson(text) ?? parseJson(text.replace(NOT_A_NUMBER, 'null'));
  if (isTooDeep(value)) throw tooDeep(name);
  return isObject(value) ? value : undefined;
}

function* entriesOfLog(log: Fields, name: string): Generator<TrafficEntry> {
  for (const [index, sample] of listOf(log.samples).entries())
    yield* entriesOfSample(fieldsOf(sample), `${name} ${index}`, fieldsOf(log.eval).model);
}

async function* entriesOfZip(path: string): AsyncGenerator<TrafficEntry> {
  let model: unknown;
  for await (const { name, text, flaw } of evalMembers(path)) {
    const value = text === undefined ? undefined : parsed(text, name);
    if (!value) yield problem(`${name} was skipped: ${flaw ?? 'it is not valid JSON'}.`);
    else if (EVAL_HEADER.test(name)) model = fieldsOf(value.eval).model;
    else if (EVAL_SAMPLE.test(name)) yield* entriesOfSample(value, name, model);
  }
}

async function* entriesOfRecords(source: LogSource): AsyncGenerator<TrafficEntry> {
  const messages: unknown[] = [];
  let records = 0;
  for await (const record of source.records()) {
    const name = String(++records);
    if ('problem' in record) yield problem(record.problem);
    else if (isLog(record.value)) yield* entriesOfLog(fieldsOf(record.value), name);
    else if (isSample(record.value)) yield* entriesOfSample(fieldsOf(record.value), name, undefined);
    else if (typeof fieldsOf(record.value).role === 'string') messages.push(record.value);
    else yield problem(`Line ${record.line} was skipped: it is not a log, a sample or a message.`);
  }
  const { items, system } = historyOf(messages);
  if (items.length > 0) yield { type: 'history', items, preamble: { system } };
}

function isTelling(value: unknown): boolean {
  return isLog(value) || isSample(value) || isInspects(value);
}

/** A log of UK AISI's Inspect in either of its forms, or the samples or messages out of one. */
export const inspect: Importer = {
  format: 'Inspect log',
  recognises: async ({ path, head, sample }) =>
    sample.some(isTelling) || LOG_START.test(head.toString()) || (await isEval(path, head)),

  async *read(source) {
    if (await isEval(source.path, source.head)) return yield* entriesOfZip(source.path);
    const name = basename(source.path);
    // A log that the reader of records could not take may only hold a NaN.
    const log = source.sample.some(isTelling) ? undefined : parsed((await source.readText(name)) ?? '', name);
    yield* log ? entriesOfLog(log, name) : entriesOfRecords(source);
  },
};
