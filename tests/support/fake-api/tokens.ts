/** There is no public tokenizer, so text counts by convention: four UTF-8 bytes to a token. */
import { imageTokens } from './images';
import { type Model, TOOLSET } from './models';
import type { Part, Request } from './request';
import type { Block, Tool } from './schema';

const TOOL_USE_OVERHEAD = 30;
const TOOL_RESULT_OVERHEAD = 26;
const DEFINITION_TOKENS: Record<string, number> = {
  [TOOLSET]: 4520,
  computer_20251124: 1220,
  computer_20250124: 1220,
  bash_20250124: 245,
  text_editor_20250728: 700,
};

const textTokens = (text: string) => Math.ceil(Buffer.byteLength(text) / 4);
const sum = (counts: number[]) => counts.reduce((total, count) => total + count, 0);

export function toolTokens({ cache_control: _, ...definition }: Tool) {
  return DEFINITION_TOKENS[definition.type ?? 'custom'] ?? textTokens(JSON.stringify(definition));
}

export function blockTokens(block: Block, model: Model): number {
  switch (block.type) {
    case 'text':
      return textTokens(block.text);
    case 'thinking':
      return textTokens(block.thinking);
    case 'redacted_thinking':
      return textTokens(block.data);
    case 'image':
      return imageTokens(block, model.imageTier);
    case 'tool_use':
      return TOOL_USE_OVERHEAD + textTokens(JSON.stringify(block.input));
    case 'tool_result':
      return TOOL_RESULT_OVERHEAD + contentTokens(block.content ?? [], model);
    default:
      // A script may reply with a kind of block that the fake does not know.
      return textTokens(JSON.stringify(block));
  }
}

export const contentTokens = (blocks: Block[], model: Model) =>
  sum(blocks.map((block) => blockTokens(block, model)));

export function promptTokens({ params, model }: Request, parts: Part[]) {
  const blocks = [...params.system, ...parts.map(({ block }) => block)];
  return sum(params.tools.map(toolTokens)) + contentTokens(blocks, model);
}
