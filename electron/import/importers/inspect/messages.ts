import { isObject } from '#shared/budget/json';
import { type ReplyBlock, text } from '#shared/log/content';
import { roleOf, unknownBlock } from '../../../traffic/dialects/common';
import { assistantItem, piecesOf, splitSystem, toolCall } from '../../../traffic/dialects/openai/content';
import type { Item, TrafficPart } from '../../../traffic/exchange';
import { type Fields, fieldsOf, listOf, stringOf } from '../../../traffic/fields';
import { absentPicture, pictureFromUrl, textOrPlaceholder } from '../../../traffic/pictures';
import { answer, texts } from '../runs/steps';

/** How the computer tool's note in the place of an old screenshot begins. */
const REMOVED = 'Screenshot removed to reduce size of input';
const FILE_NAME = /^(?!https?:|data:).{1,1000}\.(?:png|jpe?g|gif|webp)$/i;

/** Whether a message has what only Inspect writes: an image as a bare string, or a call whose function is its name. */
export function isInspects(message: unknown): boolean {
  const { role, content, tool_calls: calls } = fieldsOf(message);
  const isImage = ({ type, image }: Fields): boolean => type === 'image' && typeof image === 'string';
  return (
    typeof role === 'string' &&
    (listOf(content).map(fieldsOf).some(isImage) ||
      listOf(calls).some((call) => typeof fieldsOf(call).function === 'string'))
  );
}

function wordsOf(piece: unknown): string | undefined {
  return isObject(piece) && piece.type === 'text' ? stringOf(piece.text) : stringOf(piece);
}

function partOf(piece: unknown): TrafficPart {
  const words = wordsOf(piece);
  if (words?.startsWith(REMOVED)) return absentPicture('elided', words);
  if (words !== undefined) return textOrPlaceholder(words);
  const { type, image } = fieldsOf(piece);
  if (type !== 'image' || typeof image !== 'string') return unknownBlock(piece);
  return FILE_NAME.test(image)
    ? absentPicture('missing', image.split(/[\\/]/).at(-1))
    : pictureFromUrl(image);
}

function replyPiece(piece: unknown): ReplyBlock[] {
  const words = wordsOf(piece);
  if (words !== undefined) return words ? [text(words)] : [];
  const { type, reasoning, summary, signature, redacted } = fieldsOf(piece);
  if (type !== 'reasoning') return [unknownBlock(piece)];
  // Redacted reasoning is ciphertext, which is no measure of its tokens.
  const thinking = stringOf(redacted ? summary : reasoning) ?? '';
  return [{ type: 'thinking', thinking, signature: redacted ? '' : (stringOf(signature) ?? '') }];
}

export function replyOf({ content, tool_calls: calls }: Fields): ReplyBlock[] {
  return [
    ...piecesOf(content).flatMap(replyPiece),
    ...listOf(calls)
      .map(fieldsOf)
      .map((call) => toolCall(call.id, call.function, call.arguments)),
  ];
}

function itemsOf(message: Fields): Item[] {
  const role = roleOf(message);
  if (role === 'assistant') return replyOf(message).map(assistantItem);
  const parts = piecesOf(message.content).map(partOf);
  if (role !== 'tool') return parts.map((block) => ({ role: 'user', block }));
  const error = texts(fieldsOf(message.error).message ?? message.tool_error);
  return [answer(stringOf(message.tool_call_id) ?? '', error.length > 0 ? error : parts, error.length > 0)];
}

export function historyOf(messages: unknown[]): { items: Item[]; system?: string } {
  const { system, rest } = splitSystem(messages);
  return { items: rest.map(fieldsOf).flatMap(itemsOf), system };
}
