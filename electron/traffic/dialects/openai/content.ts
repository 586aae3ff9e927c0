import { isObject } from '#shared/budget/json';
import { type ReplyBlock, type ToolCall, text } from '#shared/log/content';
import { parseJson } from '../../../store/json';
import type { Item, Picture, TrafficPart } from '../../exchange';
import { type Fields, fieldsOf, isTooDeep, stringOf } from '../../fields';
import { absentPicture, pictureFromUrl, textOrPlaceholder, withDetail } from '../../pictures';
import { roleOf, unknownBlock } from '../common';

const TEXT_TYPES: unknown[] = ['text', 'input_text', 'output_text', 'refusal'];
const IMAGE_TYPES: unknown[] = ['image_url', 'input_image', 'computer_screenshot'];

/** Content is a list of parts, or just one, or none. */
export function piecesOf(content: unknown): unknown[] {
  if (Array.isArray(content)) return content;
  return content === undefined || content === null || content === '' ? [] : [content];
}

function wordsOf(piece: unknown): string | undefined {
  if (!isObject(piece)) return stringOf(piece);
  return TEXT_TYPES.includes(piece.type) ? stringOf(piece.text ?? piece.refusal) : undefined;
}

function pictureOf({ image_url: address, file_id: file }: Fields): Picture {
  const url = stringOf(address) ?? stringOf(fieldsOf(address).url);
  if (url) return pictureFromUrl(url);
  return typeof file === 'string' ? absentPicture('file', file) : absentPicture('snipped');
}

export function partOf(piece: unknown): TrafficPart {
  const words = wordsOf(piece);
  if (words !== undefined) return textOrPlaceholder(words);
  if (!isObject(piece) || !IMAGE_TYPES.includes(piece.type)) return unknownBlock(piece);
  return withDetail(pictureOf(piece), stringOf(piece.detail ?? fieldsOf(piece.image_url).detail));
}

/** LiteLLM passes Anthropic's cache marks through. */
export function isMarked(value: unknown): boolean {
  return isObject(fieldsOf(value).cache_control);
}

export function markedIf(marked: boolean, item: Item): Item {
  return marked ? { ...item, marked } : item;
}

export function assistantItem(block: ReplyBlock): Item {
  return { role: 'assistant', block };
}

export function userItems(content: unknown): Item[] {
  return piecesOf(content).map((piece) => markedIf(isMarked(piece), { role: 'user', block: partOf(piece) }));
}

export function assistantItems(content: unknown): Item[] {
  return piecesOf(content).flatMap((piece) => {
    const words = wordsOf(piece);
    if (words === '') return [];
    return markedIf(isMarked(piece), assistantItem(words === undefined ? unknownBlock(piece) : text(words)));
  });
}

export function resultItem(call: unknown, content: unknown, isError = false): Item {
  const pieces = piecesOf(content);
  return markedIf(pieces.some(isMarked), {
    role: 'user',
    block: { type: 'tool_result', call: stringOf(call) ?? '', parts: pieces.map(partOf), isError },
  });
}

/** Arguments are JSON in a string, which a model may have got wrong. Claude's input is always an object. */
function inputOf(written: unknown): Fields {
  if (typeof written !== 'string' || written === '') return fieldsOf(written);
  const input = parseJson(written);
  return isObject(input) && !isTooDeep(input) ? input : { input: written };
}

export function toolCall(id: unknown, name: unknown, written: unknown): ToolCall {
  return {
    type: 'tool_use',
    id: stringOf(id) ?? '',
    name: stringOf(name) ?? 'unknown',
    input: inputOf(written),
  };
}

export function replyBlocks(items: Item[]): ReplyBlock[] {
  return items.flatMap((item) => (item.role === 'assistant' ? [item.block] : []));
}

function isInstruction(message: unknown): boolean {
  const role = roleOf(message);
  return role === 'system' || role === 'developer';
}

/** Only the instructions that open a history are its system prompt. Later ones keep their place, as user text. */
export function splitSystem(messages: unknown[]): { system?: string; marked: boolean; rest: unknown[] } {
  const firstOther = messages.findIndex((message) => !isInstruction(message));
  const opening = firstOther < 0 ? messages : messages.slice(0, firstOther);
  const pieces = opening.flatMap((message) => piecesOf(fieldsOf(message).content));
  return {
    system: pieces.flatMap((piece) => wordsOf(piece) ?? []).join('\n\n') || undefined,
    marked: opening.some(isMarked) || pieces.some(isMarked),
    rest: messages.slice(opening.length),
  };
}

/** Whether a message has a part of one of these types. */
export function hasPart(message: unknown, types: unknown[]): boolean {
  return piecesOf(fieldsOf(message).content).some((piece) => types.includes(fieldsOf(piece).type));
}
