import type { ToolCall } from './content';

export type ActionKind = 'computer' | 'bash' | 'editor';

/** What is known of a tool wherever its calls are shown or counted. Its work is in electron/agent/tools/. */
interface ToolTraits {
  /** What it does to the desktop. A replay repeats the calls of every tool that has one. */
  kind: ActionKind | undefined;
  /** The words of a call's label, of which only strings are shown. With none, the label is its name. */
  label(input: Record<string, unknown>): unknown[];
}

export const TOOLS = {
  computer: { kind: 'computer', label: ({ action }) => [action] },
  bash: { kind: 'bash', label: ({ restart, command }) => ['bash', restart === true ? 'restart' : command] },
  str_replace_based_edit_tool: { kind: 'editor', label: ({ command, path }) => [command, path] },
  spawn_agent: { kind: undefined, label: ({ task }) => ['spawn_agent', task] },
  message_agent: { kind: undefined, label: ({ message }) => ['message_agent', message] },
  wait_for_agents: { kind: undefined, label: () => [] },
} satisfies Record<string, ToolTraits>;

export type ToolName = keyof typeof TOOLS;

/** A call to a toolset is named after its action, and not after its tool. */
export function toolNameOf(call: ToolCall): string {
  return call.toolset_name ?? call.name;
}

/** Undefined for another agent's tool, or one that the model made up. */
export function traitsOf(call: ToolCall): ToolTraits | undefined {
  const name = toolNameOf(call);
  return Object.hasOwn(TOOLS, name) ? TOOLS[name as ToolName] : undefined;
}
