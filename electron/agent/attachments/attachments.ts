import { readFile, stat } from 'node:fs/promises';
import { basename } from 'node:path';
import { whyTooHeavy, whyTooManyImages } from '#shared/app/attachments';
import { InputError, messageOf } from '#shared/errors';
import { oneLine } from '#shared/format';
import type { Image } from '#shared/log/content';
import type { ImageTier } from '#shared/models/vision';
import { ImageStore, sha256 } from '../../store/content/images';
import { hasCode } from '../../store/files';
import { checkImageFile, describeSize, type FittedImage, fitImage } from './image-file';

/** An image file on this machine that is to go with a message. */
export interface AttachedFile {
  path: string;
  /** What its owner knows it as, where that is not its path. */
  name?: string;
  pinned: boolean;
}

/** Checked and scaled, so that nothing about them can fail once a session is written to. */
export interface Attachments {
  images: Image[];
  /** Puts their pixels in a session's folder. */
  saveIn(folder: string): Promise<void>;
}

export function filesAt(paths: string[] = [], pinned = true): AttachedFile[] {
  return paths.map((path) => ({ path, pinned }));
}

type NamedFile = Omit<AttachedFile, 'pinned'>;

async function read({ path, name = path }: NamedFile): Promise<Buffer> {
  const explain = (error: unknown): never => {
    throw new InputError(
      hasCode(error, 'ENOENT')
        ? `There is no file at ${name}. Check its path, and attach it again.`
        : `${name} cannot be read (${messageOf(error)}). Correct that, and attach it again.`,
    );
  };
  const stats = await stat(path).catch(explain);
  const refusal = stats.isFile()
    ? whyTooHeavy(name, stats.size)
    : `${name} is not a file. Attach each image by its own path.`;
  if (refusal) throw new InputError(refusal);
  return readFile(path).catch(explain);
}

/** Refuses what can be told without decoding anything. */
export async function checkAttachments(files: AttachedFile[]): Promise<void> {
  const refusal = whyTooManyImages(files.map(({ path, name = path }) => name));
  if (refusal) throw new InputError(refusal);
  for (const file of files) await checkImageFile(await read(file), file.name ?? file.path);
}

export async function fitFile(file: NamedFile, tier: ImageTier): Promise<FittedImage> {
  return fitImage(await read(file), file.name ?? file.path, tier);
}

function imageOf({ path, name: given, pinned }: AttachedFile, fitted: FittedImage): Image {
  const { data, width, height, mediaType } = fitted;
  const name = oneLine(given ?? basename(path));
  return {
    type: 'image',
    kind: 'attachment',
    ref: { id: sha256(data), bytes: data.length, width, height, mediaType },
    name,
    caption: `The user attached ${JSON.stringify(name)} (${describeSize(fitted)}). It is not the desktop's screen.`,
    ...(pinned && { pinned }),
  };
}

export async function loadAttachments(files: AttachedFile[], tier: ImageTier): Promise<Attachments> {
  await checkAttachments(files);
  const loaded: [AttachedFile, FittedImage][] = [];
  // One at a time, since a photo takes hundreds of megabytes to decode.
  for (const file of files) loaded.push([file, await fitFile(file, tier)]);
  return {
    images: loaded.map(([file, fitted]) => imageOf(file, fitted)),
    async saveIn(folder) {
      for (const [, fitted] of loaded) await new ImageStore(folder).put(fitted.data, fitted);
    },
  };
}
