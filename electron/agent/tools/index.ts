import { AGENT_TOOLS } from './agents';
import { bash } from './bash';
import { computer } from './computer';
import { editor } from './editor';
import type { Tool } from './tool';

/** The tools that the model is offered, in the order of the request's `tools`. */
export function toolsFor({ agents }: { agents: boolean }): Tool[] {
  return [computer, bash, editor, ...(agents ? AGENT_TOOLS : [])];
}
