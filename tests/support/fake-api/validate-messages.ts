/** Rules for the conversation's structure: no empty turns, and every call answered once, in place. */
import { invalid } from './errors';
import type { Part, Request } from './request';
import type { ToolResult, ToolUse } from './schema';

export function validateMessages({ params, parts }: Request) {
  const empty = params.messages.findIndex(({ content }) => content.length === 0);
  if (empty >= 0) throw invalid(`messages.${empty}: all messages must have non-empty content`);
  validateToolPairs(parts);
}

function validateToolPairs(parts: Part[]) {
  const usedIds = new Set<string>();
  const unanswered = new Map<string, ToolUse>();
  const requireAnswers = (path: string) => {
    if (unanswered.size === 0) return;
    const ids = [...unanswered.keys()].join(', ');
    throw invalid(
      `${path}: \`tool_use\` ids were found without \`tool_result\` blocks immediately after: ${ids}.`,
    );
  };

  for (const [i, { role, path, block }] of parts.entries()) {
    if (block.type === 'tool_result') {
      validateResult(block, unanswered.get(block.tool_use_id), path);
      unanswered.delete(block.tool_use_id);
      continue;
    }
    // Results open the user's turn, so any other block after the assistant's turn is too late for them.
    if (role === 'user' || parts[i - 1]?.role === 'user') requireAnswers(path);
    if (block.type === 'tool_use') {
      if (usedIds.has(block.id)) throw invalid(`${path}: \`tool_use\` ids must be unique`);
      usedIds.add(block.id);
      unanswered.set(block.id, block);
    }
  }
  requireAnswers('messages');
}

function validateResult(result: ToolResult, call: ToolUse | undefined, path: string) {
  if (!call) {
    throw invalid(
      `${path}: unexpected \`tool_use_id\` found in \`tool_result\` blocks: ${result.tool_use_id}. ` +
        'Each `tool_use` block takes a single result, in the next message.',
    );
  }
  if ((result.toolset_name ?? null) !== (call.toolset_name ?? null)) {
    throw invalid(`${path}.toolset_name: must match the \`toolset_name\` of its \`tool_use\` block`);
  }
  if (result.status !== undefined && result.is_error !== undefined) {
    throw invalid(`${path}: \`status\` cannot be combined with \`is_error\``);
  }
  if (!result.is_error) return;
  if (!result.content?.length) throw invalid(`${path}: content cannot be empty if \`is_error\` is true`);
  if (result.content.some(({ type }) => type !== 'text')) {
    throw invalid(`${path}: all content must be type \`text\` if \`is_error\` is true`);
  }
}
