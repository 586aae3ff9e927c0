import { type Image, type Part, text } from '#shared/content';
import { encodeFrame } from '../sandbox/frame';
import type { Journal } from '../store/journal';
import type { ToolOutput } from './tools/tool';

export type Picture = NonNullable<ToolOutput['picture']>;

/** Puts the pixels on disk. From here on, only the reference travels. */
export async function storePicture({ images }: Journal, { kind, frame }: Picture): Promise<Image> {
  const data = await encodeFrame(frame, { format: 'png' });
  const ref = await images.put(data, { width: frame.width, height: frame.height, mediaType: 'image/png' });
  return { type: 'image', kind, ref };
}

export async function toParts(journal: Journal, output: ToolOutput): Promise<Part[]> {
  const words = output.text ? [text(output.text)] : [];
  return output.picture ? [...words, await storePicture(journal, output.picture)] : words;
}
