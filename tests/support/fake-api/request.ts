import { type Model, modelNamed } from './models';
import type { Block, Params, Thought } from './schema';

/** A message's block and where it was sent. Flattening to these is what merges same-role messages. */
export interface Part<Of extends Block = Block> {
  role: 'user' | 'assistant';
  path: string;
  block: Of;
}

export interface Request {
  params: Params;
  betas: string[];
  model: Model;
  effort: string | undefined;
  parts: Part[];
}

export function requestOf(params: Params, betas: string[]): Request {
  const model = modelNamed(params.model);
  const parts = params.messages.flatMap(({ role, content }, i) =>
    content.map((block, j) => ({ role, block, path: `messages.${i}.content.${j}` })),
  );
  return { params, betas, model, parts, effort: params.output_config?.effort ?? model.defaultEffort };
}

export const isThought = (block: Block): block is Thought =>
  block.type === 'thinking' || block.type === 'redacted_thinking';

/** The part itself, then each block inside it if it is a tool result. */
export function withNested(part: Part): Part[] {
  const inner = part.block.type === 'tool_result' ? (part.block.content ?? []) : [];
  return [part, ...inner.map((block, k) => ({ role: part.role, block, path: `${part.path}.content.${k}` }))];
}
