import { PLACEHOLDER } from '#shared/budget/apis';
import { isObject } from '#shared/budget/json';
import { type Other, type ReplyBlock, type ToolCall, text } from '#shared/log/content';
import type { Usage } from '#shared/log/events';
import type { WireObject } from '#shared/log/wire';
import { namedCall } from '../call-ids';
import type { Dialect, Item, Picture, Response, TrafficPart, TrafficResult } from '../exchange';
import { countOf, type Fields, fieldsOf, listOf, stringOf } from '../fields';
import { absentPicture, pictureFromBase64, pictureFromUrl, textOrPlaceholder, withDetail } from '../pictures';
import { base64Of, roleOf, unknownBlock } from './common';
import { piecesOf } from './openai/content';
import { CUT_STREAM, failureOf } from './openai/outcome';

const KINDS = ['text', 'inlineData', 'fileData', 'functionCall', 'functionResponse'];
const REFUSALS = /SAFETY|RECITATION|BLOCKLIST|PROHIBITED|SPII|ARMOR/i;

/** The API takes names in either case, and a dump of the Python SDK's objects has null for all that is unset. */
function named(value: unknown): Fields {
  const given = Object.entries(fieldsOf(value)).filter(([, field]) => field !== null);
  const camel = (name: string): string => name.replace(/_([a-z])/g, (_, letter) => letter.toUpperCase());
  return Object.fromEntries(given.map(([name, field]) => [camel(name), field]));
}

function isPart(value: unknown): boolean {
  const part = named(value);
  return !part.type && KINDS.some((kind) => kind in part);
}

function isContent(value: unknown): boolean {
  return piecesOf(fieldsOf(value).parts).some(isPart);
}

/** The SDKs also take a string, or parts with no content around them. */
function partsOf(content: unknown): Fields[] {
  const parts = isObject(content) && 'parts' in content ? piecesOf(content.parts) : [content];
  return parts.map((part) => (typeof part === 'string' ? { text: part } : named(part)));
}

function detailOf(resolution: unknown): string | undefined {
  return stringOf(named(resolution).level ?? resolution)?.replace(/^.*MEDIA_RESOLUTION_/i, '');
}

function pictureOf({ inlineData, fileData }: Fields): Picture | undefined {
  const { mimeType, data, fileUri } = named(inlineData ?? fileData);
  if (!/^image\//i.test(String(mimeType))) return undefined;
  if (typeof fileUri !== 'string') return pictureFromBase64(base64Of(data) ?? '');
  return /^https?:/i.test(fileUri) ? pictureFromUrl(fileUri) : absentPicture('file', fileUri);
}

function otherBlock({ thoughtSignature: _signature, ...part }: Fields): Other {
  const isFile = part.inlineData || part.fileData;
  return unknownBlock({ ...part, type: isFile ? 'document' : Object.keys(part)[0] });
}

function userPart(part: Fields, resolution: unknown): TrafficPart {
  if (typeof part.text === 'string') return textOrPlaceholder(part.text);
  const picture = pictureOf(part);
  return picture ? withDetail(picture, detailOf(part.mediaResolution ?? resolution)) : otherBlock(part);
}

/** A stream cuts a text into parts, and a client may echo them joined or not. Thoughts are summaries, and not billed again. */
function replyOf(parts: Fields[], ids = new Set<string>()): ReplyBlock[] {
  const blocks: ReplyBlock[] = [];
  for (const part of parts.filter(({ thought }) => !thought)) {
    const last = blocks.at(-1);
    const { name, args } = named(part.functionCall);
    if (typeof name === 'string') blocks.push(namedCall(name, fieldsOf(args), ids));
    else if (typeof part.text === 'string' && last?.type === 'text') last.text += part.text;
    else if (typeof part.text === 'string') blocks.push(...(part.text ? [text(part.text)] : []));
    else if (Object.keys(part).some((name) => name !== 'thoughtSignature')) blocks.push(otherBlock(part));
  }
  return blocks;
}

/** It answers the first open call of its name, which it takes from `open`. */
function resultOf({ name, response, parts }: Fields, open: ToolCall[], resolution: unknown): TrafficResult {
  const index = open.findIndex((call) => call.name === name);
  const [call] = index < 0 ? [] : open.splice(index, 1);
  const fields = Object.entries(isObject(response) ? response : { output: response });
  const said = fields.filter(
    ([, value]) => value !== undefined && value !== PLACEHOLDER && !fieldsOf(value).$ref,
  );
  return {
    type: 'tool_result',
    call: call?.id ?? '',
    parts: [
      ...(said.length > 0 ? [text(JSON.stringify(Object.fromEntries(said)))] : []),
      ...(fieldsOf(response).elided === PLACEHOLDER ? [absentPicture('elided', PLACEHOLDER)] : []),
      ...listOf(parts).map((part) => userPart(named(part), resolution)),
    ],
    isError: Boolean(fieldsOf(response).error),
  };
}

function itemsOf(contents: unknown[], resolution?: unknown): Item[] {
  const items: Item[] = [];
  const ids = new Set<string>();
  let said: Fields[] = [];
  let open: ToolCall[] = [];
  const endReply = (): void => {
    if (said.length === 0) return;
    const blocks = replyOf(said, ids);
    items.push(...blocks.map((block): Item => ({ role: 'assistant', block })));
    open = blocks.filter((block) => block.type === 'tool_use');
    said = [];
  };
  for (const content of contents) {
    for (const part of partsOf(content)) {
      const { functionResponse: result } = part;
      if (roleOf(content) === 'assistant' && !result) said.push(part);
      else {
        endReply();
        const block = result ? resultOf(named(result), open, resolution) : userPart(part, resolution);
        items.push({ role: 'user', block });
      }
    }
  }
  endReply();
  return items;
}

/** A tool of Google's own keeps only its name: an MCP server's declaration holds credentials. */
function toolsOf(tool: unknown): WireObject[] {
  const { functionDeclarations, ...hosted } = named(tool);
  const declared = piecesOf(functionDeclarations).map(named);
  return [...declared, ...Object.keys(hosted).map((name): Fields => ({ name }))].map((each) => ({
    name: stringOf(each.name) ?? 'unknown',
    ...(typeof each.description === 'string' && { description: each.description }),
    input_schema: each.parametersJsonSchema ?? each.parameters ?? { type: 'object' },
  }));
}

/** The prompt's count holds the cached tokens, and the reply's does not hold the thoughts. */
function usageOf(metadata: unknown): Usage | undefined {
  const counts = named(metadata);
  const count = (name: string): number => countOf(counts[`${name}TokenCount`]) ?? 0;
  if (count('prompt') === 0) return undefined;
  return {
    input: Math.max(0, count('prompt') + count('toolUsePrompt') - count('cachedContent')),
    cacheRead: count('cachedContent'),
    cacheWrite: 0,
    output: count('candidates') + count('thoughts'),
    ...(count('thoughts') > 0 && { thinking: count('thoughts') }),
  };
}

function stopReasonOf(finish: string, content: ReplyBlock[]): string {
  if (REFUSALS.test(finish)) return 'refusal';
  if (!/STOP$|^$/i.test(finish)) return finish.replace(/^.*\./, '').toLowerCase();
  return content.some(({ type }) => type === 'tool_use') ? 'tool_use' : 'end_turn';
}

/** A whole response is a stream of one chunk, which need not say why it ended. */
function responseOf(values: unknown[], isStream: boolean): Response | undefined {
  const chunks = values.map(named);
  if (!chunks.some((chunk) => Array.isArray(chunk.candidates) || chunk.promptFeedback)) return undefined;
  const failure = values.map(failureOf).find(Boolean);
  if (failure) return failure;
  const candidates = chunks
    .flatMap((chunk) => listOf(chunk.candidates).map(named))
    .filter(({ index }) => !index);
  const isBlocked = chunks.some(({ promptFeedback }) => named(promptFeedback).blockReason);
  const finish = stringOf(candidates.findLast(({ finishReason }) => finishReason)?.finishReason);
  if (isStream && !finish && !isBlocked) return CUT_STREAM;
  const content = replyOf(candidates.flatMap((each) => listOf(fieldsOf(each.content).parts).map(named)));
  return {
    id: stringOf(chunks[0]?.responseId),
    model: stringOf(chunks[0]?.modelVersion),
    content,
    stopReason: isBlocked ? 'refusal' : stopReasonOf(finish ?? '', content),
    usage: chunks.map(({ usageMetadata }) => usageOf(usageMetadata)).findLast(Boolean),
  };
}

/** Gemini's generateContent: as it goes over the wire, and as the SDKs take it, with its options in `config`. */
export const gemini: Dialect = {
  request(value) {
    const outer = named(value);
    const body = { ...named(outer.config), ...named(outer.generationConfig), ...outer };
    const contents = piecesOf(body.contents);
    const isPrompt = typeof body.model === 'string' && contents.some((each) => typeof each === 'string');
    if (!isPrompt && !contents.some((each) => isContent(each) || isPart(each))) return undefined;
    const instructions = piecesOf(body.systemInstruction).flatMap(partsOf);
    return {
      maker: 'google',
      model: stringOf(body.model)?.split('/').at(-1),
      system: instructions.flatMap((part) => stringOf(part.text) ?? []).join('\n\n') || undefined,
      tools: piecesOf(body.tools).flatMap(toolsOf),
      maxTokens: countOf(body.maxOutputTokens),
      items: itemsOf(contents, body.mediaResolution),
    };
  },

  history: (list) => (list.some(isContent) ? { items: itemsOf(list) } : undefined),

  response: (body) => responseOf([body], false),

  stream: (chunks) => responseOf(chunks, true),
};
