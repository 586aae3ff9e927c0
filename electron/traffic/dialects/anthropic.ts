import { z } from 'zod';
import { unmarked } from '#shared/bodies/rewrite';
import { Size } from '#shared/geometry';
import { textOf } from '#shared/log/content';
import type { WireObject } from '#shared/log/wire';
import type { Dialect, Item } from '../exchange';
import { fieldsOf, listOf } from '../fields';
import { type Block, Content, hasHourMark, isMarked, replyBlock, userBlock } from './anthropic-blocks';
import { readResponse, readStream } from './anthropic-response';
import { plainRole } from './common';

/** The rest may identify a person or hold a credential, as `metadata` and `mcp_servers` do. */
const KEPT_OPTIONS = ['thinking', 'tool_choice', 'output_config', 'output_format', 'context_management'];

const Messages = z
  .array(
    z.object({
      role: z
        .string()
        .transform(plainRole)
        .pipe(z.enum(['user', 'assistant', 'system'])),
      content: Content,
      tool_calls: z.never().optional(),
    }),
  )
  .min(1);
type Messages = z.infer<typeof Messages>;

const Body = z.looseObject({
  messages: Messages,
  model: z.string().optional().catch(undefined),
  max_tokens: z.int().nonnegative().optional().catch(undefined),
  system: Content.optional().catch(undefined),
  tools: z.array(z.looseObject({ function: z.never().optional() })).nullish(),
  betas: z.array(z.string()).optional().catch(undefined),
  thread: z.object({ previous_message_id: z.string() }).optional().catch(undefined),
});

function itemsOf({ role, content }: Messages[number]): Item[] {
  return content.map((block): Item => {
    const mark = { marked: isMarked(block), isHourMark: hasHourMark(block) || undefined };
    return role === 'assistant'
      ? { role, block: replyBlock(block), ...mark }
      : { role: 'user', block: userBlock(block), ...mark };
  });
}

/** A list that opens with a system message is OpenAI's, but reads the same. */
function split(messages: Messages): { system: Block[]; items: Item[] } {
  const opening = messages[0]?.role === 'system' ? messages[0] : undefined;
  return { system: opening?.content ?? [], items: messages.slice(opening ? 1 : 0).flatMap(itemsOf) };
}

function hasApiRole(message: unknown): boolean {
  const { role } = fieldsOf(message);
  return role === 'user' || role === 'assistant';
}

function screenOf(tools: WireObject[]): Size | undefined {
  const tool = tools.find((each) => 'display_width_px' in each);
  return Size.safeParse({ width: tool?.display_width_px, height: tool?.display_height_px }).data;
}

/** Of MCP servers and a container it keeps only that there were some: they add input that the body does not show. */
function optionsOf(body: WireObject): WireObject {
  const servers = listOf(body.mcp_servers).map((server) => ({ type: fieldsOf(server).type }));
  return {
    ...Object.fromEntries(Object.entries(body).filter(([name]) => KEPT_OPTIONS.includes(name))),
    ...(servers.length > 0 && { mcp_servers: servers }),
    ...(Boolean(body.container) && { container: {} }),
  };
}

export const anthropic: Dialect = {
  request(value) {
    const body = Body.safeParse(value).data;
    if (!body) return undefined;
    const { items, system: opening } = split(body.messages);
    const system = [...(body.system ?? []), ...opening];
    const tools = body.tools ?? [];
    const last = items.at(-1);
    // A mark at the top of the body stands for one on its last block.
    if (last && isMarked(body)) last.marked = true;
    if (last && hasHourMark(body)) last.isHourMark = true;
    return {
      items,
      body: fieldsOf(value),
      isMessages: listOf(fieldsOf(value).messages).every(hasApiRole),
      model: body.model,
      maxTokens: body.max_tokens,
      system: system.length > 0 ? textOf(system.map(replyBlock)) : undefined,
      tools: body.tools?.map(unmarked),
      options: optionsOf(body),
      betas: body.betas,
      screen: screenOf(tools),
      marked: [...system, ...tools].some(isMarked),
      isHourMark: [...system, ...tools].some(hasHourMark) || undefined,
      continues: body.thread?.previous_message_id,
    };
  },
  history(list) {
    const messages = Messages.safeParse(list).data;
    if (!messages) return undefined;
    const { system, items } = split(messages);
    return { items, system: textOf(system.map(replyBlock)) || undefined };
  },
  response: readResponse,
  stream: readStream,
};
