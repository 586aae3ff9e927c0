import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, it, onTestFinished, vi } from 'vitest';
import { Preview } from '#shared/forecast/preview';
import { Conversation } from '#shared/log/conversation';
import { SessionEvent } from '#shared/log/events';
import { isLeftOutImage, LEFT_OUT, withoutFiller } from '#shared/log/left-out';
import { DEFAULT_BUDGET } from '#shared/log/options';
import { isSendable, jsonLength, utf8Length, wireText } from '#shared/log/wire';
import { DEFAULT_MODEL, findModel } from '#shared/models/models';
import { gather } from '../../../electron/export/contents';
import { filler, inputWithoutText } from '../../../electron/export/filler';
import { refsIn } from '../../../electron/export/rewrite';
import { withoutText } from '../../../electron/export/without-text';
import { appPaths } from '../../../electron/paths';
import { ImageStore } from '../../../electron/store/content/images';
import { findHome } from '../../../electron/store/home';
import { LogReader } from '../../../electron/store/log-reader';
import { CANARY, CONTAINER, noise, writeWordy } from '../../support/sessions/exported';
import { tempFolder } from '../../support/temp';

const SEEDED = { seed: 7, numRuns: 500 };

async function outgoing(folder, leaveOut, root = tempFolder()) {
  const [session] = (await gather(folder, findHome(root), leaveOut)).sessions;
  return { ...session, json: JSON.stringify(session.events) };
}

/** Every figure of every turn, as sent and under other budgets. */
function figuresOf(events) {
  const log = JSON.parse(JSON.stringify(events)).map((event) => SessionEvent.parse(event));
  const preview = new Preview(new Conversation(log), findModel(DEFAULT_MODEL));
  const budgets = [{ keep: 0 }, { keep: 'all' }, { keep: 4, batch: 2, diff: true }, { serverClearing: true }];
  return [preview.asSent, ...budgets.map((budget) => preview.whatIf({ ...DEFAULT_BUDGET, ...budget }))].map(
    (turns) => turns.map(({ conversation, turn, model, pastedBase64, ...figures }) => figures),
  );
}

it('gives filler the weight of any text', () => {
  const awkward = fc.string({ unit: fc.constantFrom('a', ' ', '"', '\\', '\n', '\0', 'é', '😀', '\ud800') });
  const weigh = (text) => [utf8Length(text), jsonLength(wireText(text)), isSendable({ type: 'text', text })];
  fc.assert(
    fc.property(fc.oneof(awkward, fc.string({ unit: 'binary' })), (text) => {
      expect(weigh(filler(text))).toEqual(weigh(text));
    }),
    SEEDED,
  );
  expect(withoutFiller(filler('A "long" reply,\nover two lines\u0007'))).toBe(LEFT_OUT);
});

it('gives any input without its text the same weight', () => {
  const fields = fc.dictionary(
    fc.constantFrom('', 'a', 'text', 'action', 'coordinate', '__proto__'),
    fc.jsonValue(),
  );
  fc.assert(
    fc.property(fc.oneof(fields, fc.jsonValue()), (input) => {
      expect(jsonLength(inputWithoutText(input))).toBe(jsonLength(input));
    }),
    SEEDED,
  );
});

it('leaves out the text of every field, and keeps where the model pointed', async () => {
  const origin = { via: 'import', format: CANARY, name: CANARY };
  const ref = { id: 'a'.repeat(64), bytes: 9, width: 9, height: 9, mediaType: 'image/png' };
  const foreign = {
    evidence: 'seen',
    omitted: [],
    extraTokens: 0,
    marksPreamble: false,
    placeholder: CANARY,
  };
  const more = [
    {
      type: 'message',
      from: 'agent',
      parts: [{ type: 'image', kind: 'zoom', ref, absence: { reason: 'url', source: CANARY } }],
    },
    { type: 'request', budget: { keep: 1 }, sent: [], marks: [], bytes: 9, hash: CANARY, foreign },
    { type: 'request_failed', reason: CANARY },
    { type: 'compared', call: CANARY },
    { type: 'checked', command: CANARY, verdict: { result: 'fail', reason: CANARY }, output: CANARY },
  ];
  const folder = await writeWordy(tempFolder(), 'wordy', { header: { origin }, more });
  expect((await outgoing(folder, [])).json).toContain(CANARY);

  const { json, events } = await outgoing(folder, ['text']);
  expect(json).not.toMatch(/CANARY|é|4242424242/);
  expect(json).toContain('"name":"left_click","input":{"coordinate":[320,200]}');
  expect(events[0].leftOut).toEqual(['text']);
});

it('names a session whose task is left out', async () => {
  const { events } = await outgoing(join(appPaths.resources, 'sample'), ['text']);
  expect(events.at(-1)).toMatchObject({ type: 'renamed', title: 'Untitled session' });
});

it('leaves out a field that it has never heard of', async () => {
  const { events } = await new LogReader(await writeWordy(tempFolder(), 'wordy')).read();
  const later = events.map((event) => ({ ...event, addedLater: CANARY }));
  expect(JSON.stringify(withoutText(later))).not.toContain(CANARY);
});

it.each([[['text']], [['screenshots']], [['screenshots', 'text']]])(
  'keeps every figure without %s',
  async (leaveOut) => {
    for (const folder of [await writeWordy(tempFolder(), 'wordy'), join(appPaths.resources, 'sample')]) {
      const before = figuresOf((await new LogReader(folder).read()).events);
      expect(before[0][1].bytes).toBeGreaterThan(1000);
      expect(figuresOf((await outgoing(folder, leaveOut)).events)).toEqual(before);
    }
  },
);

it('keeps two prompts of one length apart, since the change breaks the cache', async () => {
  const { events } = await new LogReader(await writeWordy(tempFolder(), 'wordy')).read();
  const setups = ['10:01', '10:02', '10:01'].map((time) => ({
    ...events[1],
    system: `The time is now ${time}.`,
  }));
  const [first, second, third] = withoutText(setups).map(({ system }) => system);
  expect([first === second, first === third]).toEqual([false, true]);
});

it('leaves out all pixels and their hashes, even those of a replay or in text', async () => {
  const root = tempFolder();
  const store = new ImageStore(join(root, 'sessions', 'wordy'));
  const recorded = await noise(store, 1);
  const pasted = (await readFile(store.pathOf(recorded))).toString('base64');
  const more = [{ type: 'compared', call: 'a', difference: { recorded, replayed: recorded, regions: [] } }];
  const folder = await writeWordy(root, 'wordy', {
    more,
    // One line of it looks like a path, as a line of base64 now and then does.
    words: `See ${pasted.slice(0, 900).replace(/.{76}/g, '$&\n').replace('\n', '\n/usr/bin\n')}`,
  });
  const whole = await outgoing(folder, []);
  expect(whole.pictures).toHaveLength(5);
  expect(whole.json).toContain(pasted.slice(760, 800));

  const { json, events, pictures } = await outgoing(folder, ['screenshots']);
  expect(pictures).toEqual([]);
  expect(refsIn(events).map(({ id }) => isLeftOutImage(id))).toEqual(Array(6).fill(true));
  expect(json).not.toContain(pasted.slice(760, 800));
});

it('keeps the key, the container and the paths of this machine out of any export', async () => {
  vi.stubEnv('ANTHROPIC_API_KEY', 'a-key-of-a-gateway');
  onTestFinished(() => vi.unstubAllEnvs());
  const root = join(tempFolder(), 'my data');
  const notice = (text) => ({ type: 'notice', level: 'error', text });
  const more = [
    notice(`Free some space for ${root}/sessions/wordy, then continue.`),
    notice("EACCES: open '/Users/jo e/x.png' and C:\\Users\\jo\\x at unix:///run/jo.sock."),
    notice('See https://example.com/a/b, and/or 3/4.'),
  ];
  const words = `a-key-of-a-gateway sk-ant-api03-abc_DEF user@${CONTAINER.slice(0, 12)}`;
  const { json, events } = await outgoing(await writeWordy(root, 'wordy', { more, words }), [], root);
  expect(json).not.toMatch(/gateway|sk-ant|c0ffee42|my data/);
  expect(events.slice(-4, -1).map(({ text }) => text)).toEqual([
    'Free some space for [path], then continue.',
    "EACCES: open '[path]' and [path] at [path].",
    'See https://example.com/a/b, and/or 3/4.',
  ]);
});
