import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import type { Answer } from '#shared/app/contract';
import { isObject, objectsIn } from '#shared/budget/json';
import { Count, type ReplyBlock } from '#shared/log/content';
import type { WireObject } from '#shared/log/wire';
import { NO_USAGE } from '#shared/models/cost';
import { parseJson } from '../store/json';
import { excerpt } from './api-errors';

const Words = z.string().catch('');
const Figure = Count.optional().catch(undefined);

const Counts = z
  .object({
    input_tokens: Figure,
    output_tokens: Figure,
    cache_read_input_tokens: Figure,
    cache_creation_input_tokens: Figure,
  })
  .optional()
  .catch(undefined);

/** The start of a block, or a piece of one. */
const Piece = z.object({
  type: Words,
  id: Words,
  name: Words,
  text: Words,
  thinking: Words,
  partial_json: Words,
  input: z.unknown().optional(),
});
type Piece = z.infer<typeof Piece>;

const StreamEvent = z.discriminatedUnion('type', [
  z.object({ type: z.literal('message_start'), message: z.object({ usage: Counts }) }),
  z.object({ type: z.literal('content_block_start'), index: Figure, content_block: Piece }),
  z.object({ type: z.literal('content_block_delta'), index: Figure, delta: Piece }),
  z.object({ type: z.literal('message_delta'), delta: z.object({ stop_reason: Words }), usage: Counts }),
  z.object({ type: z.literal('message_stop') }),
]);

/** A server that translates from OpenAI's API may let its words through. */
const STOP_REASONS = new Map([
  ['', 'end_turn'],
  ['stop', 'end_turn'],
  ['tool_calls', 'tool_use'],
  ['length', 'max_tokens'],
  ['content_filter', 'refusal'],
]);

/** What Anthropic's API takes, so that a fork can move to Claude. */
const CALL_ID = /^[\w-]{1,64}$/;

function callIdsIn({ messages }: WireObject): unknown[] {
  return objectsIn(messages).flatMap(({ content }) => objectsIn(content).map(({ id }) => id));
}

/**
 * Puts together the streamed reply of a model with plain tools. The SDK's own reader takes for granted much
 * that other servers leave out.
 */
export class PlainReply {
  private readonly blocks: Piece[] = [];
  private readonly byIndex = new Map<number | undefined, Piece>();
  private readonly counts: Record<string, number> = {};
  private stopReason = '';
  private hasStopped = false;

  /** `body` is the request that is being answered. */
  constructor(private readonly body: WireObject) {}

  get partial(): Record<'thinking' | 'text', string> {
    const joined = (field: 'thinking' | 'text'): string => this.blocks.map((block) => block[field]).join('');
    return { thinking: joined('thinking'), text: joined('text') };
  }

  add(raw: unknown): void {
    const event = StreamEvent.safeParse(raw).data;
    switch (event?.type) {
      case 'message_start':
        this.count(event.message.usage);
        break;
      case 'content_block_start':
        this.blocks.push(event.content_block);
        this.byIndex.set(event.index, event.content_block);
        break;
      case 'content_block_delta': {
        const block = this.byIndex.get(event.index);
        if (block)
          for (const field of ['text', 'thinking', 'partial_json'] as const)
            block[field] += event.delta[field];
        break;
      }
      case 'message_delta':
        this.stopReason = event.delta.stop_reason || this.stopReason;
        this.count(event.usage);
        break;
      case 'message_stop':
        this.hasStopped = true;
    }
  }

  /** Throws if the stream ended before the reply did. */
  finish(): Answer {
    const { stopReason } = this;
    if (!this.hasStopped && !stopReason) throw new Error('the stream ended before the reply did');
    const usedIds = new Set(callIdsIn(this.body));
    return {
      content: this.blocks.flatMap((block) => toBlock(block, usedIds) ?? []),
      stopReason: STOP_REASONS.get(stopReason) ?? excerpt(stopReason),
      usage: this.usage,
    };
  }

  /** Half a count would pass for a whole one, and so is none. */
  private get usage(): Answer['usage'] {
    const {
      input_tokens: input = 0,
      output_tokens: output,
      cache_read_input_tokens: cacheRead = 0,
      cache_creation_input_tokens: cacheWrite = 0,
    } = this.counts;
    return output && input + cacheRead + cacheWrite > 0 ? { input, cacheRead, cacheWrite, output } : NO_USAGE;
  }

  /** Some servers put 0 where they have no figure, at either end of the stream. */
  private count(counts: z.infer<typeof Counts>): void {
    for (const [name, count] of Object.entries(counts ?? {})) if (count) this.counts[name] = count;
  }
}

function toBlock(block: Piece, usedIds: Set<unknown>): ReplyBlock | undefined {
  const { type, text, thinking, name, partial_json: json } = block;
  if (type === 'text') return { type, text };
  // It is shown, but never sent back, so it needs no signature.
  if (type === 'thinking') return { type, thinking, signature: '' };
  if (type !== 'tool_use') return undefined;
  // A result finds its call by the id, and some servers give none, or the same one in every reply.
  const id = CALL_ID.test(block.id) && !usedIds.has(block.id) ? block.id : `call_${randomUUID().slice(-12)}`;
  usedIds.add(id);
  // With no input, the tool's own check tells the model what to send.
  const input = json.trim() ? parseJson(json) : block.input;
  return { type, id, name: name || 'unnamed', input: isObject(input) ? input : {} };
}
