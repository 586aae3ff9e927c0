import { blocksOf } from '../bodies/rewrite';
import { copyOf, type Json, objectsIn } from '../budget/json';
import { askToDrop, BINDING_BETA, strip, thoughtsIn } from '../budget/thinking';
import { ToolCall } from '../log/content';
import type { Conversation } from '../log/conversation';
import type { Setup } from '../log/events';
import type { Turn } from '../log/transcript';
import { type ApiRequest, wireText } from '../log/wire';
import { type Model, type ModelOverrides, modelOf } from '../models/models';
import { type Edits, editedSystem, lastWordsOf, noWordsIn, otherModel } from './edits';
import { frameFor, isComputerTool, restateCall, takesToolset } from './other-model';

// Another agent's body is more than its log's history, so the edits are made in its own JSON.

function editSystem(body: Json, edits: Edits): void {
  if (edits.wholeSystem === undefined && Array.isArray(body.system)) {
    // A block of its own leaves the agent's cache marks where they were.
    const added = editedSystem('', edits);
    if (added) body.system.push(wireText(added));
  } else {
    const recorded = typeof body.system === 'string' ? body.system : '';
    body.system = editedSystem(recorded, edits).toWellFormed() || undefined;
  }
}

/** False if no message of the user's has those words. */
function reword(body: Json, before: string | undefined, after: string): boolean {
  const holdsThem = ({ type, text }: Json): boolean => type === 'text' && text === before;
  const message = objectsIn(body.messages).findLast(
    ({ role, content }) => role === 'user' && blocksOf(content).some(holdsThem),
  );
  if (!message) return false;
  if (typeof message.content === 'string') message.content = after.toWellFormed();
  else Object.assign(blocksOf(message.content).findLast(holdsThem) ?? {}, wireText(after));
  return true;
}

function addMessage(body: Json, words: string): void {
  const messages = objectsIn(body.messages);
  const last = messages.at(-1);
  if (last?.role === 'user') last.content = [...blocksOf(last.content), wireText(words)];
  else body.messages = [...messages, { role: 'user', content: [wireText(words)] }];
}

function restateCalls(body: Json, asToolset: boolean): void {
  const toolsets = new Map<unknown, string | undefined>();
  for (const block of objectsIn(body.messages).flatMap(({ content }) => objectsIn(content))) {
    const call = ToolCall.safeParse({ ...block, toolset_name: block.toolset_name ?? undefined }).data;
    if (call) {
      const { name, input, toolset_name } = restateCall(call, asToolset);
      Object.assign(block, { name, input, toolset_name });
      toolsets.set(call.id, toolset_name);
    } else if (block.type === 'tool_result') block.toolset_name = toolsets.get(block.tool_use_id);
  }
}

function unmark(holder: Json): void {
  delete holder.cache_control;
  for (const field of ['tools', 'system', 'messages', 'content']) objectsIn(holder[field]).forEach(unmark);
}

function requestFor(model: Model, { body, betas }: ApiRequest, setup: Setup): ApiRequest {
  strip(body, thoughtsIn(body));
  if (model.plainTools) unmark(body);
  const { model: _model, max_tokens: limit, tools: declared, ...options } = body;
  const tools = objectsIn(declared);
  if (tools.some(isComputerTool)) restateCalls(body, takesToolset(model));
  const frame = frameFor(model, { ...setup, maxTokens: Number(limit), betas, options, tools });
  return {
    body: {
      model: frame.model,
      max_tokens: frame.maxTokens,
      tools: declared && frame.tools,
      ...frame.options,
    },
    betas: frame.betas,
  };
}

/** `request` is the Messages body of that turn, and is left as it is. */
export function editAgentsRequest(
  request: ApiRequest,
  { conversation, turn }: { conversation: Conversation; turn: Turn },
  edits: Edits,
  overrides: ModelOverrides,
): ApiRequest {
  const { setup } = turn.envelope;
  const { betas } = request;
  const { system, wholeSystem, message, lastMessage } = edits;
  const body = copyOf(request.body);
  const editsSystem = system !== undefined || wholeSystem !== undefined;
  if (editsSystem) editSystem(body, edits);
  if (lastMessage && !reword(body, lastWordsOf(conversation, turn)?.text, lastMessage)) throw noWordsIn(turn);
  if (message) addMessage(body, message);

  const model = otherModel(setup, edits, overrides);
  if (model) return requestFor(model, { body, betas }, setup);
  const thoughts = thoughtsIn(body);
  const isSpoilt = (editsSystem || lastMessage) && modelOf(setup, overrides).bindsThinking;
  if (!isSpoilt || thoughts.length === 0) return { body, betas };
  if (askToDrop(body)) return { body, betas: [...new Set([...betas, BINDING_BETA])] };
  strip(body, thoughts);
  return { body, betas };
}
