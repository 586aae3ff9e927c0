import { existsSync } from 'node:fs';
import { readdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Transformer } from '@napi-rs/image';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { includes } from '#shared/budget/selection';
import { describeFate, fateOf, smallestKeep } from '#shared/find/fate';
import { matchInPicture, textHits } from '#shared/find/hits';
import { Query } from '#shared/find/match';
import { DEFAULT_BUDGET } from '#shared/log/options';
import { DEFAULT_MODEL, findModel } from '#shared/models/models';
import { planSession, planTurn } from '#shared/plan/plan';
import { ImageText } from '../../../electron/find/image-text';
import { transcriptHas } from '../../../electron/find/transcripts';
import { findHome } from '../../../electron/store/home';
import { writeLettered } from '../../support/sessions/lettered-session';
import { tempFolder } from '../../support/temp';

const model = findModel(DEFAULT_MODEL);
const { signal } = new AbortController();

async function lettered() {
  const home = findHome(tempFolder());
  return { home, ...(await writeLettered(home.root)) };
}

it('gives each passage the turn that a reader finds it in', async () => {
  const { conversation } = await lettered();
  const places = (text) =>
    textHits(conversation.events, new Query(text)).map(({ kind, turn }) => [kind, turn]);
  expect(places('THE door')).toEqual([['message', 1]]);
  expect(places('x6p4fc "now"')).toEqual([['action', 7]]);
  expect(places('refused')).toEqual([['output', 7]]);
});

it('says when an image was sent, and when it went', async () => {
  const { conversation } = await lettered();
  const fate = (image, budget) =>
    describeFate(fateOf(conversation.history.image(image), planSession(conversation, model, budget)));
  expect(fate(2)).toBe('sent in turns 3 to 5; elided since turn 6');
  expect(fate(7)).toBe('sent in turn 8');
  expect(fate(8)).toBe('not sent yet');
  expect(fate(2, { ...DEFAULT_BUDGET, keep: 0 })).toBe('never sent; elided since turn 3');
  expect(fate(2, { ...DEFAULT_BUDGET, pins: [2] })).toBe('sent in turns 3 to 8');
  expect(fate(2, { ...DEFAULT_BUDGET, serverClearing: true })).toMatch(
    /to 5; cleared by the API since turn 6$/,
  );
  conversation.history.lose(conversation.history.image(2).image.ref.id, { since: 4, reason: 'gone' });
  expect(fate(2, DEFAULT_BUDGET)).toBe('sent in turn 3; lost since turn 4');
});

it('names the N that trying every N finds first, with batches and pins', async () => {
  const { conversation } = await lettered();
  const number = fc.integer({ min: 1, max: 8 });
  fc.assert(
    fc.property(number, number, number, fc.array(number, { maxLength: 2 }), (image, at, batch, pins) => {
      const [turn, budget] = [conversation.turns[at - 1], { ...DEFAULT_BUDGET, batch, pins }];
      const first = [...Array(20).keys()].find((keep) =>
        includes(planTurn(conversation, turn, { ...budget, keep }, model).sent, image),
      );
      expect(smallestKeep(image, { conversation, turn, budget, model })).toBe(first);
    }),
    { seed: 15, numRuns: 300 },
  );
});

it('searches what a transcript says, and not how its log is written', async () => {
  const { folder } = await lettered();
  expect(await transcriptHas(folder, ['refused', '"now"', 'door'])).toBe(true);
  expect(await transcriptHas(folder, ['refused', 'window'])).toBe(false);
  expect(await transcriptHas(folder, ['stopreason'])).toBe(false);
});

it('reads a picture once, again if the record is damaged, and says when its file has gone', async () => {
  const { home, folder, terminal, store } = await lettered();
  const imageText = new ImageText(home, folder);
  const reading = await imageText.read(terminal, signal);
  expect(matchInPicture(reading.lines, new Query('X6P9FC')).boxes[0].x).toBeCloseTo(98, -1);

  const cache = join(folder, 'image-text');
  const [record] = await readdir(cache);
  await writeFile(join(cache, record), '[[{"te');
  expect(await imageText.known(terminal.id)).toBeUndefined();
  expect(await imageText.read(terminal, signal)).toEqual(reading);

  await rm(store.pathOf(terminal));
  expect(await imageText.read(terminal, signal)).toEqual(reading);
  await rm(cache, { recursive: true });
  expect(await imageText.read(terminal, signal)).toEqual({ problem: 'its file is missing' });
});

it('stops when told, passes over a file that is no picture, and writes nothing in a folder that is not ours', async () => {
  const { folder, terminal, store } = await lettered();
  const home = findHome(tempFolder());
  const imageText = new ImageText(home, folder);
  await expect(imageText.read(terminal, AbortSignal.timeout(1))).rejects.toThrow(/aborted/);
  const junk = await store.put(Buffer.from('not a picture'), terminal);
  expect((await imageText.read(junk, signal)).problem).toMatch(/cannot be decoded/);

  await imageText.read(terminal, signal);
  expect(existsSync(join(folder, 'image-text'))).toBe(false);
  expect(await readdir(join(home.root, 'image-text'))).toHaveLength(1);
});

it('reads letters as large as a headline', async () => {
  const { home, folder, terminal, store } = await lettered();
  const size = { width: 6 * terminal.width, height: 6 * terminal.height };
  const png = await new Transformer(await store.read(terminal)).fastResize(size).png();
  const { lines } = await new ImageText(home, folder).read(
    await store.put(png, { ...terminal, ...size }),
    signal,
  );
  expect(matchInPicture(lines, new Query('$525.54')).boxes[0].height).toBeGreaterThan(60);
});
