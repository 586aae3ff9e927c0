import { imageDimensionsFromData } from 'image-dimensions';
import type { Size } from '#shared/geometry';
import { type Absence, Detail, ImageRef, type Text, text } from '#shared/log/content';
import { sha256 } from '../store/content/images';
import type { Picture } from './exchange';

/** The API's own limit. Past it, an image is never decoded. */
export const MAX_IMAGE_SIDE = 8000;

const NOT_BASE64 = /[^A-Za-z0-9+/=\s_-]/;
export const DATA_URL = /^data:[^,]{0,200},/i;
const PLACEHOLDER =
  /^[[(<](?=.*\b(?:image|screenshot)s?\b)(?=.*\b(?:omitted|elided|removed|rejected|pruned|dropped|truncated)\b).*[\])>]$/i;
/** Without brackets, the whole text must say that a picture is gone, and at most why. */
const WORDED_PLACEHOLDER = new RegExp(
  [
    '^[[(<*_]*(?:(?:an?|the|this|old|older|earlier|previous|prior|past|stale) )*',
    String.raw`(?:screenshot|image|screen capture)s?(?: (?:data|content|#?\d+|(?:from|of|for) (?:step|turn) \d+))?`,
    '(?: (?:was|were|is|has been|have been))? ',
    '(?:omitted|elided|pruned|redacted|(?:removed|dropped|stripped|cleared|hidden|discarded|truncated|not (?:shown|included))',
    // "Image removed" is also what a tool says of a file or a container's image.
    String.raw`(?:(?<=screenshot.*)|(?=.*\b(?:tokens?|context|history|brevity)\b)))`,
    String.raw`(?:[ ,:;(–—-]+(?:to|for|from|due|because|in order)\b[\w ]*\b(?:tokens?|context|history|brevity|conversation|space|memory|costs?|size)\b[\w ]*)?`,
    String.raw`[.\])>*_]*$`,
  ].join(''),
  'i',
);
const LONGEST_PLACEHOLDER = 120;

/** A header alone gives a size, so the end of the data is what tells a whole image from a cut one. */
const IS_WHOLE: Record<ImageRef['mediaType'], (data: Buffer) => boolean> = {
  'image/png': (data) => data.includes('IEND', -1024),
  'image/jpeg': (data) => data.includes(Buffer.from([0xff, 0xd9]), Math.floor(data.length / 2)),
  'image/gif': (data) => data.at(-1) === 0x3b,
  'image/webp': (data) => data.readUInt32LE(4) + 8 <= data.length,
};

export function absentPicture(reason: Absence['reason'], source?: string, size?: Size): Picture {
  return { type: 'picture', absence: { reason, source }, size };
}

function identify(data: Buffer, read: () => Promise<Buffer>, isCut = false): Picture {
  const header = imageDimensionsFromData(data);
  const mediaType = ImageRef.shape.mediaType.safeParse(`image/${header?.type}`).data;
  if (!header?.width || !header.height || !mediaType) return absentPicture('snipped');
  const size = { width: header.width, height: header.height };
  if (Math.max(size.width, size.height) > MAX_IMAGE_SIDE)
    return absentPicture('oversized', `${size.width}×${size.height}`);
  if (isCut || !IS_WHOLE[mediaType](data)) return absentPicture('snipped', undefined, size);
  return { type: 'picture', ref: { id: sha256(data), bytes: data.length, ...size, mediaType }, read };
}

/** `read` is called again if the image is new, so that a long history does not hold every file at once. */
export async function pictureFromFile(read: () => Promise<Buffer>): Promise<Picture> {
  return identify(await read(), read);
}

export function pictureFromBase64(base64: string): Picture {
  const decode = (): Buffer => Buffer.from(base64, 'base64');
  const data = decode();
  const isUsual = data.toString('base64') === base64;
  const picture = identify(data, async () => decode(), !isUsual && NOT_BASE64.test(base64));
  return picture.ref && isUsual ? { ...picture, base64 } : picture;
}

/** A data URL is read. Any other is never fetched, and loses the parts that could hold a credential. */
export function pictureFromUrl(url: string): Picture {
  const prefix = DATA_URL.exec(url)?.[0];
  if (prefix) return pictureFromBase64(url.slice(prefix.length));
  if (!/^https?:/i.test(url) || !URL.canParse(url)) return pictureFromBase64(url);
  const { origin, pathname } = new URL(url);
  return absentPicture('url', origin + pathname);
}

/** `auto`, and any other that is not known, leaves the choice to the model. */
export function withDetail(picture: Picture, written: string | undefined): Picture {
  const detail = Detail.safeParse(written?.toLowerCase()).data;
  return detail ? { ...picture, detail } : picture;
}

/** Text from the user's side. A note such as "[image omitted]" stands for the image that it replaced. */
export function textOrPlaceholder(words: string): Text | Picture {
  const isPlaceholder =
    words.length <= LONGEST_PLACEHOLDER &&
    [PLACEHOLDER, WORDED_PLACEHOLDER].some((form) => form.test(words.trim()));
  return isPlaceholder ? absentPicture('elided', words) : text(words);
}
