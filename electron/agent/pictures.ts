import pLimit from 'p-limit';
import { type Image, type ImageRef, type Part, text } from '#shared/log/content';
import { decodeFrame, type Encoding, encodeFrame, type Frame } from '../sandbox/frame';
import type { Journal } from '../store/journal';
import { describeChange } from './change';
import { findResemblance } from './resemblance';
import type { ToolOutput } from './tools/tool';

export type Picture = NonNullable<ToolOutput['picture']>;

/** A diff is shrunk, which leaves PNG nothing to gain. */
const DIFF_ENCODING: Encoding = { format: 'jpeg', quality: 75 };

/** The one frame that a session keeps in memory, since a JPEG cannot give back the pixels to compare with. */
const lastScreenshots = new WeakMap<Journal, { id: string; frame: Frame }>();
/** Of the sessions that store PNGs, only the latest few keep theirs. The others read it back. */
const PNG_FRAMES_KEPT = 8;
let pngKeepers: WeakRef<Journal>[] = [];
/** Storing a picture takes several frames' worth of memory, and more at once than Node has threads gains nothing. */
const fewAtOnce = pLimit(4);

function remember(journal: Journal, { id, mediaType }: ImageRef, frame: Frame): void {
  lastScreenshots.set(journal, { id, frame });
  pngKeepers = pngKeepers.filter((keeper) => keeper.deref() !== journal);
  if (mediaType === 'image/png') pngKeepers.push(new WeakRef(journal));
  const oldest = pngKeepers.length > PNG_FRAMES_KEPT ? pngKeepers.shift()?.deref() : undefined;
  if (oldest) lastScreenshots.delete(oldest);
}

async function storeFrame({ images }: Journal, frame: Frame, encoding: Encoding): Promise<ImageRef> {
  const { width, height } = frame;
  return images.put(await encodeFrame(frame, encoding), {
    width,
    height,
    mediaType: `image/${encoding.format}`,
  });
}

async function previousFrame(journal: Journal): Promise<Frame | undefined> {
  const ref = journal.conversation.history.images.findLast(({ image }) => image.kind === 'screenshot')?.image
    .ref;
  const last = lastScreenshots.get(journal);
  if (last?.id === ref?.id) return last?.frame;
  if (ref?.mediaType !== 'image/png') return undefined;
  return journal.images.read(ref).then(decodeFrame, () => undefined);
}

async function storeChange(journal: Journal, frame: Frame): Promise<Image['change']> {
  const before = await previousFrame(journal);
  if (before?.width !== frame.width || before.height !== frame.height) return undefined;
  const { text: words, picture } = await describeChange(before, frame);
  return { text: words, ref: picture && (await storeFrame(journal, picture, DIFF_ENCODING)) };
}

/** Puts the pixels on disk. From here on, only references travel. */
export async function storePicture(journal: Journal, { kind, frame }: Picture): Promise<Image> {
  const storing = storeFrame(journal, frame, journal.conversation.budget);
  if (kind !== 'screenshot') return { type: 'image', kind, ref: await storing };
  const [ref, change] = await Promise.all([storing, storeChange(journal, frame)]);
  remember(journal, ref, frame);
  return { type: 'image', kind, ref, change, resembles: await findResemblance(journal, frame, ref) };
}

async function imageOf(journal: Journal, { picture, file, stored }: ToolOutput): Promise<Image | undefined> {
  if (file) return { type: 'image', kind: 'file', ref: await journal.images.put(file.data, file) };
  return picture ? fewAtOnce(storePicture, journal, picture) : stored;
}

export async function toParts(journal: Journal, output: ToolOutput): Promise<Part[]> {
  const words = output.text ? [text(output.text)] : [];
  const image = await imageOf(journal, output);
  return image ? [...words, image] : words;
}
