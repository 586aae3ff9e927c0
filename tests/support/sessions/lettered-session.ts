import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Transformer } from '@napi-rs/image';
import { text } from '#shared/log/content';
import { Conversation } from '#shared/log/conversation';
import { FORMAT_VERSION } from '#shared/log/events';
import { DEFAULT_MODEL, findModel } from '#shared/models/models';
import { planAsSent } from '#shared/plan/plan';
import { ImageStore } from '../../../electron/store/content/images';

const SIZE = { width: 320, height: 72 };
const USAGE = { input: 900, cacheRead: 0, cacheWrite: 0, output: 20 };
const SETUP = { maxTokens: 1000, betas: [], options: {}, tools: [], view: SIZE };
const WORDING = { system: 'Work.', noImagesNote: 'No images.', placeholder: '[elided]' };

/**
 * Writes the session "lettered", of 8 turns at N = 3. Image 2 is a piece of a real terminal that shows the code
 * X6P9FC, and the others are one blank picture. Turn 7 types the code wrongly.
 */
export async function writeLettered(home: string) {
  const folder = join(home, 'sessions', 'lettered');
  const store = new ImageStore(folder);
  const put = (png) => store.put(png, { ...SIZE, mediaType: 'image/png' });
  const terminal = await put(await readFile(new URL('terminal.png', import.meta.url)));
  const grey = Buffer.alloc(SIZE.width * SIZE.height * 4, 255);
  const blank = await put(await Transformer.fromRgbaPixels(grey, SIZE.width, SIZE.height).png());

  const conversation = new Conversation();
  const log = (draft) => conversation.apply({ ...draft, at: conversation.events.length });
  const sandbox = { size: SIZE, network: false };
  log({ type: 'session', format: FORMAT_VERSION, id: 'lettered', task: 'Open the door', sandbox });
  log({ type: 'setup', ...SETUP, ...WORDING, model: DEFAULT_MODEL });
  log({ type: 'message', from: 'user', parts: [text('Open the door')] });
  for (let turn = 1; turn <= 8; turn++) {
    const { budget, sent, marks, bytes } = planAsSent(
      conversation,
      conversation.next,
      findModel(DEFAULT_MODEL),
    );
    const input = turn === 7 ? { action: 'type', text: 'X6P4FC "now"' } : { action: 'screenshot' };
    const call = { type: 'tool_use', id: `call-${turn}`, name: 'computer', input };
    const image = { type: 'image', kind: 'screenshot', ref: turn === 2 ? terminal : blank };
    log({ type: 'request', budget, sent, marks, bytes, hash: '' });
    log({ type: 'reply', stopReason: 'tool_use', usage: USAGE, content: [call] });
    log({
      type: 'result',
      call: call.id,
      isError: false,
      parts: turn === 7 ? [text('Refused'), image] : [image],
    });
  }
  log({ type: 'run_ended', outcome: 'stopped' });
  await writeFile(
    join(folder, 'events.jsonl'),
    conversation.events.map((event) => `${JSON.stringify(event)}\n`).join(''),
  );
  return { folder, conversation, terminal, store };
}
