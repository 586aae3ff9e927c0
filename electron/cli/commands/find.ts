import type { Command } from 'commander';
import pLimit from 'p-limit';
import { InputError } from '#shared/errors';
import { describeFate, describeOrigin, fateOf } from '#shared/find/fate';
import {
  type Hit,
  imageHits,
  inOrder,
  matchInPicture,
  type PictureMatch,
  PLACES,
  textHits,
} from '#shared/find/hits';
import { MAX_QUERY_LENGTH, Query } from '#shared/find/match';
import { hasPixels, MAX_READERS, NO_PROOF, picturesIn } from '#shared/find/reading';
import { plural } from '#shared/format';
import { planSession, type TurnPlan } from '#shared/plan/plan';
import type { StoredSession } from '../../service/stored/stored-session';
import { findHome } from '../../store/home';
import { jsonOption, sourceArgument } from '../options/common';
import { EXIT, note, print, printJson } from '../output';
import { interruption } from '../signals';
import { readSource } from '../source';

interface Options {
  json?: boolean;
  screenshots: boolean;
}

const PROGRESS_MS = 5000;

function queryFrom(text: string): Query {
  if (text.trim() === '') throw new InputError('TEXT is empty. Say what to find.');
  if (text.length > MAX_QUERY_LENGTH)
    throw new InputError(`TEXT is over ${MAX_QUERY_LENGTH} characters. Search for a part of it.`);
  return new Query(text);
}

/** Tells of each picture that it could read. Ctrl+C ends it early, and what has been read is kept. */
async function searchPictures(
  { folder, conversation: { history } }: StoredSession,
  query: Query,
  onSearched: (id: string, match: PictureMatch | undefined) => void,
): Promise<void> {
  const { ImageText } = await import('../../find/image-text');
  const imageText = new ImageText(findHome(), folder);
  const pictures = picturesIn(history.images);
  const stopper = new AbortController();
  void interruption().then(() => stopper.abort());
  let done = 0;
  const progress = setInterval(
    () => note(`Read ${done} of ${plural(pictures.length, 'picture')}…`),
    PROGRESS_MS,
  );
  try {
    await pLimit(MAX_READERS).map(pictures, async (picture) => {
      const reading = await imageText.read(picture, stopper.signal);
      done++;
      if ('lines' in reading) return onSearched(picture.id, matchInPicture(reading.lines, query));
      const number = history.images.find(({ image }) => image.ref.id === picture.id)?.number;
      note(`warning: Image ${number} cannot be read: ${reading.problem}.`);
    });
  } catch (error) {
    if (!stopper.signal.aborted) throw error;
    note(
      `Stopped after ${done} of ${plural(pictures.length, 'picture')}. The next search goes on from there.`,
    );
    process.exitCode = EXIT.failed;
  } finally {
    clearInterval(progress);
    stopper.abort();
  }
}

function textOf({ before, found, after }: Hit): string {
  return before + found + after;
}

function lineOf(hit: Hit, plans: TurnPlan[]): string {
  const place =
    hit.kind === 'image'
      ? `in image ${hit.entry.number}${describeOrigin(hit.entry)}; ${describeFate(fateOf(hit.entry, plans))}`
      : `${PLACES[hit.kind]}; turn ${hit.turn}`;
  return `${place}${hit.approximate ? ' (approximate)' : ''}\n  ${textOf(hit)}`;
}

function jsonOf(hit: Hit, plans: TurnPlan[]): object {
  const { turn, kind, approximate } = hit;
  const match = { turn, kind, text: textOf(hit), approximate };
  if (hit.kind !== 'image') return match;
  const { sentIn } = fateOf(hit.entry, plans);
  const { number: image, original: recalls } = hit.entry;
  return { ...match, image, recalls, lastSentTurn: sentIn.at(-1)?.[1], sentIn, boxes: hit.boxes };
}

async function find(source: string, text: string, { json, screenshots }: Options): Promise<void> {
  const query = queryFrom(text);
  const stored = await readSource(source);
  const { events, history } = stored.conversation;
  const plans = planSession(stored.conversation, stored.model);
  const show = (hits: Hit[]): void => {
    if (!json) for (const hit of hits) print(lineOf(hit, plans));
  };

  const written = textHits(events, query);
  show(written);
  const searched = new Map<string, PictureMatch | undefined>();
  if (screenshots && history.images.some(hasPixels)) {
    await searchPictures(stored, query, (id, match) => {
      searched.set(id, match);
      if (match) show(imageHits(history.images, (other) => (other === id ? match : undefined)));
    });
  }

  const hits = inOrder(
    imageHits(history.images, (id) => searched.get(id)),
    written,
  );
  const unsearched = history.images.filter(({ image }) => !searched.has(image.ref.id)).length;
  if (json) printJson({ matches: hits.map((hit) => jsonOf(hit, plans)), unsearchedImages: unsearched });
  const sentences = [
    hits.length > 0 ? `Found in ${plural(hits.length, 'place')}.` : 'No match.',
    unsearched > 0 && `${plural(unsearched, 'image')} of ${history.images.length} went unsearched.`,
    searched.size > 0 && NO_PROOF,
  ];
  note(sentences.filter(Boolean).join(' '));
}

export function addFind(program: Command): void {
  program
    .command('find')
    .description("search a session's messages, actions and output, and the text in its screenshots")
    .addArgument(sourceArgument())
    .argument('<text>', 'what to find, in any letter case')
    .option('--no-screenshots', 'search only what was logged as text')
    .addOption(jsonOption())
    .action(find);
}
