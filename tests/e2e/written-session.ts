import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Transformer } from '@napi-rs/image';
import pLimit from 'p-limit';
import { type Image, text } from '#shared/log/content';
import { Conversation } from '#shared/log/conversation';
import { type Draft, FORMAT_VERSION, type SessionEvent } from '#shared/log/events';
import { DEFAULT_MODEL, findModel } from '#shared/models/models';
import { planAsSent } from '#shared/plan/plan';
import { ImageStore } from '../../electron/store/content/images';

const SIZE = { width: 64, height: 40 };
const USAGE = { input: 900, cacheRead: 0, cacheWrite: 0, output: 20 };
const REQUEST_SHAPE = {
  maxTokens: 1000,
  betas: [],
  options: {},
  tools: [],
  view: SIZE,
};
const WORDING = { system: 'Work.', noImagesNote: 'No images.', placeholder: '[elided]' };

/**
 * Writes a closed session without Docker. Each turn clicks and gets one screenshot, and `words` stands
 * wherever a log can hold text. Gives the paths of the screenshots.
 */
export async function writeTurns(
  home: string,
  turns: number,
  words = 'Look around',
  model = DEFAULT_MODEL,
): Promise<string[]> {
  const folder = join(home, 'sessions', 'written');
  const store = new ImageStore(folder);
  const conversation = new Conversation();
  const lines: string[] = [];
  const log = (draft: Draft) => {
    const event: SessionEvent = { ...draft, at: lines.length };
    conversation.apply(event);
    lines.push(`${JSON.stringify(event)}\n`);
  };

  const sandbox = { size: SIZE, network: false };
  log({ type: 'session', format: FORMAT_VERSION, id: 'written', task: words, sandbox });
  log({ type: 'setup', ...REQUEST_SHAPE, ...WORDING, model });
  log({ type: 'message', from: 'user', parts: [text(words)] });
  // Several at once, because each waits for the disk.
  const screens = await pLimit(16).map(Array.from({ length: turns }), (_, index) => paint(store, index + 1));
  for (let turn = 1; turn <= turns; turn++) {
    const { budget, sent, marks, bytes } = planAsSent(conversation, conversation.next, findModel(model));
    const id = `call-${turn}`;
    const input = { action: 'left_click', coordinate: [16, 30], text: words };
    log({ type: 'request', budget, sent, marks, bytes, hash: '' });
    log({
      type: 'reply',
      stopReason: 'tool_use',
      usage: USAGE,
      content: [
        { type: 'thinking', thinking: words, signature: 'signed' },
        text(words),
        { type: 'tool_use', id, name: 'computer', input },
      ],
    });
    log({
      type: 'result',
      call: id,
      isError: turn === turns,
      parts: [text(words), screens[turn - 1]],
    });
  }
  log({ type: 'run_ended', outcome: 'failed', reason: words });
  await writeFile(join(folder, 'events.jsonl'), lines.join(''));
  return conversation.history.images.map(({ image }) => store.pathOf(image.ref));
}

async function paint(store: ImageStore, turn: number): Promise<Image> {
  const pixels = Buffer.alloc(SIZE.width * SIZE.height * 4, Buffer.from([turn & 255, turn >> 8, 160, 255]));
  const png = await Transformer.fromRgbaPixels(pixels, SIZE.width, SIZE.height).png();
  return {
    type: 'image',
    kind: 'screenshot',
    ref: await store.put(png, { ...SIZE, mediaType: 'image/png' }),
  };
}
