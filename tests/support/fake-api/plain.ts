/** The mode in which the fake stands for a gateway or a local server: the Messages API, and none of Anthropic's extras. */
import type { IncomingMessage } from 'node:http';
import { invalid } from './errors';

const FIELDS = ['model', 'max_tokens', 'system', 'messages', 'tools', 'tool_choice', 'temperature', 'stream'];
const BLOCKS = ['text', 'image', 'tool_use', 'tool_result'];
/** It serves any name, by the rules of a model that does not think unasked. */
const SERVED_AS = 'claude-opus-4-8';

/** Gives the body for the simulator to check further. */
export function admitPlain({ url, headers }: IncomingMessage, body) {
  if (url?.includes('?')) throw invalid(`Unknown query: ${url.split('?')[1]}`);
  if (headers['anthropic-beta']) throw invalid('Unsupported header: anthropic-beta');
  const extra = Object.keys(body).find((field) => !FIELDS.includes(field));
  if (extra) throw invalid(`${extra}: Extra inputs are not permitted`);
  for (const [index, tool] of (body.tools ?? []).entries()) {
    if (tool.type || tool.input_schema?.type !== 'object')
      throw invalid(`tools.${index}.input_schema: Field required`);
    if (/"(oneOf|anyOf|prefixItems|\$ref)"/.test(JSON.stringify(tool.input_schema)))
      throw invalid(`tools.${index}.input_schema: Unsupported keyword`);
    refuseExtras(tool);
  }
  for (const { content } of [{ content: body.system }, ...body.messages]) refuseBlocks(content);
  return { ...body, model: SERVED_AS };
}

function refuseExtras(holder: object) {
  const extra = ['cache_control', 'toolset_name'].find((field) => field in holder);
  if (extra) throw invalid(`${extra}: Extra inputs are not permitted`);
}

function refuseBlocks(content: unknown) {
  for (const block of Array.isArray(content) ? content : []) {
    if (!BLOCKS.includes(block.type)) throw invalid(`Unsupported content type: ${block.type}`);
    refuseExtras(block);
    refuseBlocks(block.content);
  }
}
