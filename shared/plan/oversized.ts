import type { History, ImageEntry } from '../log/history';
import type { Turn } from '../log/transcript';
import { lengthAsBase64 } from '../log/wire';
import { hostOf } from '../models/limits';
import type { Model } from '../models/models';
import { PROVIDERS } from '../models/providers';

const LOWEST_LIMIT = Math.min(...Object.values(PROVIDERS).map(({ maxImageBytes }) => maxImageBytes));
const NONE: readonly never[] = [];

/** For an image, those up to it that some provider would refuse. It keeps planning a turn from scanning them all. */
const heavyUpTo = new WeakMap<ImageEntry, readonly ImageEntry[]>();

export function isHeavierThan({ image }: Pick<ImageEntry, 'image'>, limit: number): boolean {
  return lengthAsBase64(image.ref.bytes) > limit;
}

function heavyImages(history: History, last: number): readonly ImageEntry[] {
  const newest = history.image(last);
  if (!newest) return NONE;
  const found: ImageEntry[] = [];
  let entry: ImageEntry | undefined = newest;
  for (; entry && !heavyUpTo.has(entry); entry = history.image(entry.number - 1)) {
    if (isHeavierThan(entry, LOWEST_LIMIT)) found.unshift(entry);
  }
  const known = (entry && heavyUpTo.get(entry)) ?? NONE;
  const heavy = found.length === 0 ? known : [...known, ...found];
  if (entry !== newest) heavyUpTo.set(newest, heavy);
  return heavy;
}

/** The ascending numbers of the images in a turn's stretch that are too large for the provider. */
export function oversizedImages(history: History, { start, extent }: Turn, model: Model): readonly number[] {
  const heavy = heavyImages(history, extent.images);
  if (heavy.length === 0) return NONE;
  return heavy
    .filter((entry) => entry.number > start.images && isHeavierThan(entry, hostOf(model).maxImageBytes))
    .map(({ number }) => number);
}
