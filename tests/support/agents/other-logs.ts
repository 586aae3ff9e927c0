import { Transformer } from '@napi-rs/image';
import { stringify } from 'yaml';
import { greyPng } from '../../../electron/traffic/sorting/picture-store';

export const API_KEY = 'sk-ant-never-stored-0123456789';
export const MESSAGES_URL = 'https://api.example.test/v1/messages';

export function screenshot(shade) {
  return Transformer.fromRgbaPixels(Buffer.alloc(64 * 48 * 4, 255 - shade), 64, 48).pngSync();
}

/** Pictures of different looks differ in width. */
export const imageBlock = (look: number) => ({
  type: 'image',
  source: {
    type: 'base64',
    media_type: 'image/png',
    data: greyPng({ width: 200 + look, height: 200 }).toString('base64'),
  },
});

export function reply(turn) {
  return {
    id: `msg_${turn}`,
    type: 'message',
    role: 'assistant',
    content: [{ type: 'tool_use', id: `toolu_${turn}`, name: 'computer', input: { action: 'screenshot' } }],
    stop_reason: 'tool_use',
    usage: { input_tokens: 100 * turn, output_tokens: 10 },
  };
}

/** The request of an agent that takes a screenshot each turn and keeps the last `keep`. */
export function body(turn, { keep = 2, task = 'Open the café menu', image = screenshot } = {}) {
  const messages = [{ role: 'user', content: task }];
  for (let past = 1; past < turn; past++) {
    const source = () => ({ type: 'base64', media_type: 'image/png', data: image(past).toString('base64') });
    const content = past >= turn - keep ? [{ type: 'image', source: source() }] : [];
    messages.push(
      { role: 'assistant', content: reply(past).content },
      { role: 'user', content: [{ type: 'tool_result', tool_use_id: `toolu_${past}`, content }] },
    );
  }
  return { model: 'claude-sonnet-4-5', max_tokens: 1024, messages };
}

export function jsonLines(values) {
  return values.map((value) => `${JSON.stringify(value)}\n`).join('');
}

export function harEntry(sent, { url = MESSAGES_URL, status = 200, content = {} } = {}) {
  const headers = [
    { name: 'X-Api-Key', value: API_KEY },
    { name: 'Anthropic-Beta', value: 'one, two' },
  ];
  return {
    startedDateTime: '2026-03-01T10:00:00.000Z',
    request: { method: 'POST', url, headers, postData: { text: JSON.stringify(sent) } },
    response: { status, content },
  };
}

export function harOf(entries, indent = 2) {
  return JSON.stringify({ log: { version: '1.2', pages: [], entries, comment: '' } }, null, indent);
}

export function interaction(turn) {
  const headers = { 'x-api-key': [API_KEY], 'content-length': [String(1000 * turn)] };
  return {
    request: { method: 'POST', uri: MESSAGES_URL, headers, parsed_body: body(turn) },
    response: { status: { code: 200 }, parsed_body: reply(turn) },
  };
}

export function cassetteOf(interactions, options = {}) {
  return stringify({ interactions, version: 1 }, { indentSeq: false, version: '1.1', ...options });
}

export async function all(items) {
  const list = [];
  for await (const item of items) list.push(item);
  return list;
}
