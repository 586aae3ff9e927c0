import { z } from 'zod';
import { unmarked } from '#shared/bodies/rewrite';
import { ReplyBlock } from '#shared/log/content';
import type { WireObject } from '#shared/log/wire';
import type { Picture, TrafficPart, TrafficResult } from '../exchange';
import { fieldsOf } from '../fields';
import { absentPicture, pictureFromBase64, pictureFromUrl, textOrPlaceholder } from '../pictures';
import { unknownBlock } from './common';

const OPENAI_BLOCK = /^(image_url|(input|output)_(text|image|file|audio))$/;

export const Block = z.looseObject({ type: z.string().refine((type) => !OPENAI_BLOCK.test(type)) });
export type Block = z.infer<typeof Block>;

export const Content = z.union([
  z.string().transform((words): Block[] => [{ type: 'text', text: words }]),
  z.array(Block),
]);

const Source = z.object({ data: z.string(), url: z.string(), file_id: z.string() }).partial().catch({});

function picture(block: Block): Picture {
  const { data, url, file_id } = Source.parse(block.source);
  if (url) return pictureFromUrl(url);
  return file_id ? absentPicture('file', file_id) : pictureFromBase64(data ?? '');
}

function part(block: Block): TrafficPart {
  if (block.type === 'text' && typeof block.text === 'string') return textOrPlaceholder(block.text);
  return block.type === 'image' ? picture(block) : unknownBlock(unmarked(block));
}

function innerBlocks({ type, content }: WireObject): Block[] {
  if (type !== 'tool_result' || content === undefined || content === null) return [];
  return Content.safeParse(content).data ?? [{ type: 'unknown', content }];
}

export function userBlock(block: Block): TrafficPart | TrafficResult {
  if (block.type !== 'tool_result') return part(block);
  const parts = innerBlocks(block).map(part);
  const call = typeof block.tool_use_id === 'string' ? block.tool_use_id : '';
  return { type: 'tool_result', call, parts, isError: block.is_error === true };
}

export function replyBlock(block: WireObject): ReplyBlock {
  const filled = { signature: '', input: {}, ...block, toolset_name: block.toolset_name ?? undefined };
  return ReplyBlock.safeParse(filled).data ?? unknownBlock(unmarked(block));
}

export function hasHourMark(block: WireObject): boolean {
  return fieldsOf(block.cache_control).ttl === '1h' || innerBlocks(block).some(hasHourMark);
}

export function isMarked(block: WireObject): boolean {
  return Boolean(block.cache_control) || innerBlocks(block).some(isMarked);
}
