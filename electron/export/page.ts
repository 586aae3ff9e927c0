import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { PAGE_DATA, PAGE_SLOT, type PageData, pageImage } from '#shared/app/export';
import { messageOf } from '#shared/errors';
import { formatBytes } from '#shared/format';
import type { ModelOverrides } from '#shared/models/models';
import { appPaths } from '../paths';
import { ifMissing } from '../store/files';
import type { Contents, ExportedSession, Observer, Picture } from './contents';
import { distinct } from './rewrite';
import { shrink } from './shrink';

/** A page may grow with its turns, from what can be sent by mail up to what a browser still opens promptly. */
const PAGE_BYTES = { least: 9.5e6, perTurn: 80_000, most: 60e6 };
/** Each picture's element and the start of its data: address. */
const FRAME_BYTES = 160;
const LEAST_PICTURE_BYTES = 1500;
/** How many pictures are in memory, and being encoded, at a time. */
const AT_ONCE = 4;

function allowanceFor([first]: ExportedSession[]): number {
  const turns = first?.events.filter(({ type }) => type === 'request').length ?? 0;
  return Math.min(Math.max(PAGE_BYTES.least, turns * PAGE_BYTES.perTurn), PAGE_BYTES.most);
}

/** With no "<" in it, nothing in a log can end the element. */
function dataElement(data: PageData): string {
  const json = JSON.stringify(data).replaceAll('<', '\\u003c');
  return `<script type="application/json" id="${PAGE_DATA}">${json}</script>\n`;
}

async function pictureElement(picture: Picture, share: number, observer: Observer): Promise<string> {
  const room = Math.max(LEAST_PICTURE_BYTES, ((share - FRAME_BYTES) * 3) / 4);
  const shrunk = await picture.store
    .read(picture)
    .then((data) => shrink(data, picture, room))
    .catch(messageOf);
  if (typeof shrunk === 'string') {
    observer.onPicture(picture, shrunk);
    return '';
  }
  observer.onPicture(picture);
  const address = `data:${shrunk.mediaType};base64,${shrunk.data.toString('base64')}`;
  return `<script type="text/plain" id="${pageImage(picture.id)}">${address}</script>\n`;
}

/** One HTML file that shows the sessions, a piece at a time. */
export async function* pageOf(
  { sessions, compared }: Contents,
  models: ModelOverrides,
  observer: Observer,
): AsyncGenerator<string> {
  const template = await readFile(join(appPaths.root, 'out', 'export', 'page.html'), 'utf8').catch(ifMissing);
  if (!template) throw new Error('The page for exports has not been built. Run `npm run build`.');
  const slot = template.lastIndexOf(PAGE_SLOT);
  const opening =
    template.slice(0, slot) + dataElement({ logs: sessions.map(({ events }) => events), compared, models });
  yield opening;

  // The lightest go first, so that what they leave of their share goes to the heavy ones.
  const waiting = distinct(sessions.flatMap(({ pictures }) => pictures)).sort((a, b) => a.bytes - b.bytes);
  const allowance = allowanceFor(sessions);
  let left = allowance - Buffer.byteLength(opening);
  while (waiting.length > 0) {
    const share = left / waiting.length;
    const encoding = waiting.splice(0, AT_ONCE).map((picture) => pictureElement(picture, share, observer));
    const elements = (await Promise.all(encoding)).join('');
    left -= elements.length;
    yield elements;
  }
  if (left < 0) {
    observer.onProblem(
      `The page is over ${formatBytes(allowance)}, even with its pictures at their smallest. A .zip keeps them whole.`,
    );
  }
  yield template.slice(slot + PAGE_SLOT.length);
}
