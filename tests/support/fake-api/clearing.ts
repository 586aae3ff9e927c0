/** Server-side clearing of old tool results, worked out afresh from each request. */
import type { Part, Request } from './request';
import type { Block, ClearToolUses, ToolUse } from './schema';
import { promptTokens } from './tokens';

const PLACEHOLDER = '[Tool result cleared]';
const DEFAULT_TRIGGER = { type: 'input_tokens', value: 100_000 };
const DEFAULT_KEEP = 3;

export function applyEdits(request: Request, original: Part[]) {
  let parts = original;
  const appliedEdits = [];
  for (const edit of request.params.context_management?.edits ?? []) {
    const before = promptTokens(request, parts);
    const calls = callsToClear(edit, parts, before);
    const cleared = parts.map((part) => ({ ...part, block: clear(part.block, calls, edit) }));
    const saved = before - promptTokens(request, cleared);
    if (calls.size === 0 || saved < (edit.clear_at_least?.value ?? 0)) continue;
    parts = cleared;
    appliedEdits.push({ type: edit.type, cleared_tool_uses: calls.size, cleared_input_tokens: saved });
  }
  return { parts, appliedEdits };
}

function callsToClear(edit: ClearToolUses, parts: Part[], inputTokens: number) {
  const calls = parts.flatMap(({ block }) => (block.type === 'tool_use' ? [block] : []));
  const trigger = edit.trigger ?? DEFAULT_TRIGGER;
  const reached = trigger.type === 'tool_uses' ? calls.length : inputTokens;
  if (reached <= trigger.value) return new Set<string>();

  const clearable = calls.filter((call) => !isNamedIn(edit.exclude_tools ?? [], call));
  const excess = Math.max(0, clearable.length - (edit.keep?.value ?? DEFAULT_KEEP));
  return new Set(clearable.slice(0, excess).map(({ id }) => id));
}

function clear(block: Block, calls: Set<string>, { clear_tool_inputs: inputs }: ClearToolUses): Block {
  if (block.type === 'tool_result' && calls.has(block.tool_use_id)) {
    // A mark inside the cleared content still marks this position.
    const cache_control = block.content?.findLast((inner) => inner.cache_control)?.cache_control;
    return { ...block, content: [{ type: 'text', text: PLACEHOLDER, cache_control }] };
  }
  if (block.type === 'tool_use' && calls.has(block.id)) {
    if (Array.isArray(inputs) ? isNamedIn(inputs, block) : inputs) return { ...block, input: {} };
  }
  return block;
}

const isNamedIn = (names: string[], call: ToolUse) =>
  names.some((name) => name === call.name || name === call.toolset_name);
