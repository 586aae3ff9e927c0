import { randomBytes } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Transformer } from '@napi-rs/image';
import { text } from '#shared/log/content';
import { Conversation } from '#shared/log/conversation';
import { FORMAT_VERSION, SessionEvent } from '#shared/log/events';
import { DEFAULT_MODEL, findModel } from '#shared/models/models';
import { planAsSent } from '#shared/plan/plan';
import { ImageStore } from '../../../electron/store/content/images';

export const CANARY = 'CANARY';
export const CONTAINER = 'c0ffee42'.repeat(8);

const SIZE = { width: 1280, height: 800 };
const USAGE = { input: 900, cacheRead: 0, cacheWrite: 0, output: 20 };

/** A 1280×800 PNG of which `rows` are random pixels. 260 rows make about 1 MB. */
export async function noise(store, rows) {
  const pixels = Buffer.alloc(SIZE.width * SIZE.height * 4, 255);
  randomBytes(SIZE.width * rows * 4).copy(pixels);
  for (let alpha = 3; alpha < pixels.length; alpha += 4) pixels[alpha] = 255;
  const png = await Transformer.fromRgbaPixels(pixels, SIZE.width, SIZE.height).png();
  return store.put(png, { ...SIZE, mediaType: 'image/png' });
}

/** Writes a session with `words` in every field that takes any text, and gives its folder. */
export async function writeWordy(root, id, options = {}) {
  const {
    turns = 2,
    rows = 1,
    diffs = true,
    header = {},
    more = [],
    words = `${CANARY} "é"\n\u0001`,
  } = options;
  const folder = join(root, 'sessions', id);
  const store = new ImageStore(folder);
  const conversation = new Conversation();
  const log = (draft) =>
    conversation.apply(SessionEvent.parse({ ...draft, at: 1.8e12 + conversation.events.length }));
  const anything = { type: words, [words]: { [words]: [words, 4242424242] } };
  const requires = { programs: [words], modules: [words], files: [words] };

  const sandbox = { image: words, requires, size: SIZE, network: false };
  log({ type: 'session', format: FORMAT_VERSION, id, task: words, sandbox, ...header });
  log({
    type: 'setup',
    model: DEFAULT_MODEL,
    maxTokens: 1000,
    betas: [words],
    options: { metadata: anything },
    tools: [
      { type: 'computer_toolset_20260801' },
      { name: words, description: words, input_schema: anything },
    ],
    system: words,
    noImagesNote: words,
    placeholder: words,
    view: SIZE,
  });
  log({ type: 'budget', budget: { keep: 1 }, reason: words });
  log({ type: 'rules', rules: { judge: words } });
  log({ type: 'desktop_opened', container: CONTAINER });
  log({
    type: 'message',
    from: 'user',
    letter: words,
    parts: [text(words), { type: 'other', block: anything }],
  });
  for (let turn = 1; turn <= turns; turn++) {
    const { budget, sent, marks, bytes } = planAsSent(
      conversation,
      conversation.next,
      findModel(DEFAULT_MODEL),
    );
    const calls = [
      { name: words, toolset_name: words, input: anything },
      { name: 'bash', input: { command: words } },
      { name: 'type', toolset_name: 'computer', input: { text: words } },
      { name: 'left_click', toolset_name: 'computer', input: { coordinate: [320, 200] } },
    ].map((call, index) => ({ type: 'tool_use', id: `${CANARY}-${turn}-${index}`, ...call }));
    const thoughts = [
      { type: 'thinking', thinking: words, signature: words },
      { type: 'redacted_thinking', data: words },
    ];
    const content = [...thoughts, text(words), { type: 'other', block: anything }, ...calls];
    log({ type: 'request', budget, sent, marks, bytes, hash: words });
    log({ type: 'reply', stopReason: words, usage: USAGE, content });
    const change = { text: words, ref: diffs ? await noise(store, 1) : undefined };
    const image = { type: 'image', kind: 'screenshot', ref: await noise(store, rows), change };
    for (const call of calls) {
      log({ type: 'approval_asked', call: call.id });
      log({ type: 'action', call: call.id });
      log({
        type: 'result',
        call: call.id,
        isError: false,
        parts: [call === calls.at(-1) ? image : text(words)],
      });
    }
  }
  const checks = [{ tag: words, passed: true, message: words }];
  log({ type: 'image_checked', report: { image: words, passed: true, checks } });
  log({ type: 'image_lost', id: 'f'.repeat(64), reason: words });
  log({ type: 'notice', level: 'info', text: words });
  log({ type: 'renamed', title: words });
  log({ type: 'summarised', text: words });
  log({ type: 'verdict', verdict: { result: 'pass', reason: words } });
  for (const draft of more) log(draft);
  log({ type: 'run_ended', outcome: 'finished', reason: words });
  await writeFile(
    join(folder, 'events.jsonl'),
    conversation.events.map((event) => `${JSON.stringify(event)}\n`),
  );
  return folder;
}

/** A parent, its child and that one's child. */
export async function writeFamily(root) {
  const spawned = (agent) => [{ type: 'agent_spawned', agent }];
  const under = (session, depth) => ({ parent: { session, depth } });
  await writeWordy(root, 'grandchild', { turns: 1, words: 'Count them', header: under('child', 2) });
  await writeWordy(root, 'child', {
    turns: 1,
    words: 'Find the files',
    header: under('parent', 1),
    more: spawned('grandchild'),
  });
  return writeWordy(root, 'parent', { words: 'Tidy up', more: spawned('child') });
}
