import { z } from 'zod';
import { formatBytes } from '../format';

export const ATTACHMENT_LIMITS = { bytes: 30_000_000, pixels: 64_000_000, perMessage: 20 } as const;

/** An image that a window has uploaded, and that now goes with a message. */
export const UploadedImage = z.object({ upload: z.uuid(), name: z.string().max(1000), pinned: z.boolean() });
export type UploadedImage = z.infer<typeof UploadedImage>;

/** Followed by an upload's id, it takes a session's place in the address of that upload's thumbnail. */
export const UNSENT_PREFIX = 'unsent-';

export function whyTooHeavy(name: string, bytes: number): string | undefined {
  if (bytes <= ATTACHMENT_LIMITS.bytes) return undefined;
  return `${name} is ${formatBytes(bytes)}, and an image may be ${formatBytes(ATTACHMENT_LIMITS.bytes)}. Save a smaller copy.`;
}

export function whyTooManyImages(names: string[]): string | undefined {
  const { perMessage } = ATTACHMENT_LIMITS;
  if (names.length <= perMessage) return undefined;
  return `A message takes ${perMessage} images. Send ${names[perMessage]} and any after it with another.`;
}
