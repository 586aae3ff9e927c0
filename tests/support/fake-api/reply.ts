/** Turns a script's step into the blocks that this model would send for this request. */
import { randomBytes } from 'node:crypto';
import { TOOLSET } from './models';
import type { Request } from './request';
import type { Block, ToolUse } from './schema';
import type { Call, Step } from './script';

export const newId = (kind: string) => `${kind}_${randomBytes(12).toString('hex')}`;

export function draftReply({ thinking, text, content = [], calls = [] }: Step, request: Request) {
  const blocks: Block[] = [];
  if (thinking !== undefined && thinks(request)) blocks.push({ type: 'thinking', thinking, signature: '' });
  if (text !== undefined) blocks.push({ type: 'text', text, citations: null });
  return [...blocks, ...(content as Block[]), ...calls.map((call) => toolUse(call, request))];
}

function thinks({ params: { thinking }, model }: Request) {
  return thinking ? thinking.type !== 'disabled' : model.thinksByDefault;
}

/** Hidden thinking still arrives as a signed block, with empty text. */
export function applyDisplay(blocks: Block[], { params: { thinking }, model }: Request) {
  const asked = thinking && 'display' in thinking ? thinking.display : undefined;
  const display = asked ?? (model.computerTools.includes(TOOLSET) ? 'omitted' : 'summarized');
  if (display === 'summarized') return blocks;
  return blocks.map((block) => (block.type === 'thinking' ? { ...block, thinking: '' } : block));
}

function toolUse(call: Call, { params }: Request): ToolUse {
  const common = { type: 'tool_use', id: newId('toolu') } as const;
  if ('name' in call) return { ...common, ...call };

  const { action, input } = call;
  const declared = params.tools.find(
    ({ type, name }) => type?.startsWith('computer_') || name === 'computer',
  );
  if (!declared) throw new Error(`The script calls ${action}, but the request declares no computer tool`);
  return declared.type === TOOLSET
    ? { ...common, toolset_name: 'computer', name: action, input }
    : { ...common, name: 'computer', input: { action, ...input } };
}
