import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { matchInPicture } from '#shared/find/hits';
import { Query } from '#shared/find/match';
import { showsForgetting } from '#shared/findings/symptoms';
import { Preview } from '#shared/forecast/preview';
import { withChanges } from '#shared/log/content';
import { LONG_SAMPLE, newestFirst, SAMPLES, STORY } from '#shared/log/samples';
import { ImageText } from '../../../electron/find/image-text';
import { appPaths } from '../../../electron/paths';
import { StoredSession } from '../../../electron/service/stored/stored-session';
import { sha256 } from '../../../electron/store/content/images';
import { findHome } from '../../../electron/store/home';
import { describeLongerRuns } from '../../../renderer/present/results/projection';
import { decide } from '../../sample/story/model';
import { enter, SEARCH } from '../../sample/story/steps';
import { imagesIn } from '../../support/fake-api';
import { tempFolder } from '../../support/temp';

const read = (id: string) => StoredSession.read(join(appPaths.resources, id), {});
const [forgets, remembers, long] = await Promise.all([STORY.forgets, STORY.remembers, LONG_SAMPLE].map(read));

async function filesIn(folder: string): Promise<string[]> {
  const entries = await readdir(folder, { recursive: true, withFileTypes: true });
  return entries.filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name));
}

async function bytesOf(...samples: StoredSession[]): Promise<number> {
  const files = (await Promise.all(samples.map(({ folder }) => filesIn(folder)))).flat();
  return (await Promise.all(files.map((file) => stat(file)))).reduce((total, { size }) => total + size, 0);
}

async function bodyAt(sample: StoredSession, turn: number) {
  return (await sample.rebuild(sample.conversation.turns[turn - 1])).body;
}

/** The numbers of the images that show the words, by the readings that come with the sample. */
async function imagesShowing({ folder, conversation }: StoredSession, words: string): Promise<number[]> {
  const imageText = new ImageText(findHome(tempFolder()), folder);
  const numbers: number[] = [];
  for (const { number, image } of conversation.history.images) {
    const reading = await imageText.known(image.ref.id);
    expect(reading, `the reading of image ${number}`).toBeDefined();
    if (matchInPicture(reading.lines, new Query(words))) numbers.push(number);
  }
  return numbers;
}

describe.each([
  [STORY.forgets, forgets],
  [STORY.remembers, remembers],
  [LONG_SAMPLE, long],
])('%s', (id, sample) => {
  const { header, events, turns } = sample.conversation;

  test('loads cleanly, is marked as scripted and has a short title', () => {
    expect(sample.problems).toEqual([]);
    expect(header).toMatchObject({ id, scripted: true });
    expect(events.findLast(({ type }) => type === 'renamed').title.length).toBeLessThanOrEqual(30);
  });

  test('holds the images that its log names, and no others', async () => {
    const named = events
      .flatMap((event) => ('parts' in event ? withChanges(event.parts) : []))
      .flatMap((part) => (part.type === 'image' ? sample.images.pathOf(part.ref) : []));
    expect(new Set(await filesIn(join(sample.folder, 'images')))).toEqual(new Set(named));
  });

  test('rebuilds every turn to the body that was sent', async () => {
    for (const { number, request } of turns)
      expect(sha256(JSON.stringify(await bodyAt(sample, number))), `turn ${number}`).toBe(request?.hash);
  });
});

test('the samples are listed last, in their own order', () => {
  const sessions = [...SAMPLES, 'old', 'new'].map((id, index) => ({
    id,
    createdAt: id === 'old' ? 0 : index,
  }));
  expect(sessions.sort(newestFirst).map(({ id }) => id)).toEqual(['new', 'old', ...SAMPLES]);
});

test('the long sample has about 120 turns, in under 8 MB', async () => {
  expect(long.conversation.turns.length).toBeGreaterThanOrEqual(110);
  expect(long.conversation.turns.length).toBeLessThanOrEqual(135);
  expect(await bytesOf(long)).toBeLessThan(8_000_000);
});

describe('the story', () => {
  test('shows forgetting in the run that fails, and in no other sample', () => {
    const shown = [forgets, remembers, long].map(({ conversation }) => showsForgetting(conversation));
    expect(shown).toEqual([true, false, false]);
  });

  test('is cheapest with every image only because it is short, and Present says so', () => {
    const [short, longer] = [forgets, long].map(({ conversation, model }) =>
      describeLongerRuns(new Preview(conversation, model), conversation.budget),
    );
    const turns = Number(short.match(/^On runs of over about (\d+) turns, N = 3 costs less\.$/)[1]);
    expect(turns).toBeGreaterThan(forgets.conversation.turns.length);
    expect(turns).toBeLessThan(long.conversation.turns.length);
    expect(longer).toBeUndefined();
  });

  const { conversation } = forgets;
  const picture = conversation.history.images[STORY.image - 1].image.ref.id;

  test('is under 3 MB', async () => {
    expect(await bytesOf(forgets, remembers)).toBeLessThan(3_000_000);
  });

  test('fails its check, and passes it in a fork that changes only the pin', () => {
    const checkOf = (sample) => sample.conversation.events.find(({ type }) => type === 'checked').verdict;
    expect([checkOf(forgets).result, checkOf(remembers).result]).toEqual(['fail', 'pass']);
    expect(remembers.conversation.header.fork).toEqual({ session: STORY.forgets, turn: STORY.turn });
    expect(conversation.budget.keep).toBe(STORY.keep);
    expect(remembers.conversation.budget).toEqual({ ...conversation.budget, pins: [STORY.image] });
  });

  test('shows the fact in one image, and the refusal from one turn', async () => {
    expect(await imagesShowing(forgets, STORY.fact)).toEqual([STORY.image]);
    const [refusal] = await imagesShowing(forgets, 'Payment refused');
    const { id } = conversation.history.images[refusal - 1].image.ref;
    expect(imagesIn(await bodyAt(forgets, STORY.failureTurn - 1))).not.toContain(id);
    expect(imagesIn(await bodyAt(forgets, STORY.failureTurn))).toContain(id);
    expect(await imagesShowing(remembers, 'Payment sent')).toHaveLength(1);
  });

  test('has the fact in no text of the request that needs it, and its image only in the fork', async () => {
    const bodies = await Promise.all([forgets, remembers].map((sample) => bodyAt(sample, STORY.turn)));
    // Base64, signatures and ids are random, and can hold any four digits.
    const random = ['data', 'signature', 'id', 'tool_use_id'];
    for (const body of bodies)
      expect(JSON.stringify(body, (key, value) => (random.includes(key) ? '' : value))).not.toContain(
        STORY.fact,
      );
    expect(bodies.map((body) => imagesIn(body).includes(picture))).toEqual([false, true]);
  });

  test('names the smallest N that keeps the image', async () => {
    const turn = conversation.turns[STORY.turn - 1];
    const keeps = async (keep: number) => {
      const { body } = await forgets.rebuild(turn, { ...conversation.budget, keep });
      return imagesIn(body).includes(picture);
    };
    expect([await keeps(STORY.leastKeep - 1), await keeps(STORY.leastKeep)]).toEqual([false, true]);
  });

  test('has a model that decides from the pixels that it is sent', async () => {
    expect(await decide(await bodyAt(forgets, STORY.turn))).toEqual(SEARCH[0]);
    expect(await decide(await bodyAt(remembers, STORY.turn))).toEqual(enter(STORY.fact));
  }, 120_000);
});
