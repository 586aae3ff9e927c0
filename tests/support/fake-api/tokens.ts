/** There is no public tokenizer, so this follows the conventions in docs/budget.md. */
import { imageTokens } from './images';
import { type Model, TOOLSET } from './models';
import type { Part, Request } from './request';
import type { Block, Tool } from './schema';

const FRAME = { block: 3, call: 26, argument: 14, result: 19, tool: 10 };
/** Each computer tool carries the hidden tool prompt of the models that take it. */
const DEFINITION_TOKENS: Record<string, number> = {
  [TOOLSET]: 4520,
  computer_20251124: 1220 + 497,
  computer_20250124: 1220 + 496,
  bash_20250124: 245,
  text_editor_20250728: 700,
};

const sum = (counts: number[]) => counts.reduce((total, count) => total + count, 0);
const quarterOfBytes = (text: string) => Buffer.byteLength(text) / 4;
/** The newer tokenizer came with the higher image tier. */
const isNewer = (model: Model) => model.imageTier.maxEdge > 1568;
const framed = (content: number, frame: number, model: Model) =>
  Math.round(content * (isNewer(model) ? 1.3 : 1) + frame);

/** What each match adds to a text's count. */
const PIECES: [RegExp, (match: string) => number][] = [
  [
    /[A-Z]+[a-z]*|[a-z]+/g,
    (word) => {
      const capitals = word.replace(/[a-z]/g, '').length;
      return 1 + 0.19 * Math.max(0, capitals - 1) + 0.18 * Math.max(0, word.length - Math.max(6, capitals));
    },
  ],
  [/\d{1,3}/g, () => 1],
  [
    /[a-zA-Z\d]+/g,
    (name) => {
      const parts = name.match(/[A-Z]+[a-z]*|[a-z]+|\d+/g).slice(0, -1);
      return 0.72 * parts.filter((part) => part.length <= 2).length;
    },
  ],
  [
    /[!-/:-@[-`{-}]+/g,
    (run) => sum([...run].map((each, at) => (at === 0 ? 1 : each === run[at - 1] ? 1 / 16 : 0.26))),
  ],
  [/~/g, () => 1],
  [
    /[ \t-\r]+[^ \t-\r]/g,
    (gap) => (gap.at(-2) === ' ' ? Math.min(gap.length - 2, 2) + Number(/\d$/.test(gap)) : 1),
  ],
  [/[^\0-\x7f]/g, (character) => 0.53 * (Buffer.byteLength(character) - 1)],
];

const textTokens = (text: string) =>
  Math.min(
    Buffer.byteLength(text),
    Math.round(sum(PIECES.flatMap(([pattern, cost]) => (text.match(pattern) ?? []).map(cost)))),
  );

export function toolTokens({ cache_control: _, ...definition }: Tool) {
  return (
    DEFINITION_TOKENS[definition.type ?? 'custom'] ??
    Math.round(quarterOfBytes(JSON.stringify(definition)) + FRAME.tool)
  );
}

/** What the API tells a model that is to think. */
export function thinkingPromptTokens({ params, model }: Request) {
  if (params.thinking?.type === 'enabled') return 29;
  return params.thinking?.type === 'adaptive' && !isNewer(model) ? 17 : 0;
}

export function blockTokens(block: Block, model: Model): number {
  switch (block.type) {
    case 'text':
      return framed(textTokens(block.text), FRAME.block, model);
    case 'thinking':
      return block.thinking ? framed(textTokens(block.thinking), FRAME.block, model) : 0;
    case 'redacted_thinking':
      return framed(quarterOfBytes(block.data), 0, model);
    case 'image':
      return FRAME.block + imageTokens(block, model.imageTier);
    case 'tool_use': {
      const frame = FRAME.call + FRAME.argument * Object.keys(block.input ?? {}).length;
      return framed(quarterOfBytes(block.name + JSON.stringify(block.input)), frame, model);
    }
    case 'tool_result':
      return FRAME.result + contentTokens(block.content ?? [], model);
    default:
      // A script may reply with a kind of block that the fake does not know.
      return framed(quarterOfBytes(JSON.stringify(block)), 0, model);
  }
}

export const contentTokens = (blocks: Block[], model: Model) =>
  sum(blocks.map((block) => blockTokens(block, model)));

export function promptTokens(request: Request, parts: Part[]) {
  const { params, model } = request;
  const blocks = [...params.system, ...parts.map(({ block }) => block)];
  return thinkingPromptTokens(request) + sum(params.tools.map(toolTokens)) + contentTokens(blocks, model);
}
