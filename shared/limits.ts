import { z } from 'zod';
import { formatBytes, formatCount, formatTokens } from './format';
import type { Model } from './models';

/** Past this many images, the API refuses any with a side over `LARGE_SIDE`. */
const MANY_IMAGES = 20;
/** Its current documentation says 3000, and its older one 2000. */
export const LARGE_SIDE = 2000;
const MAX_BODY_BYTES = 128_000_000;

export const LimitName = z.enum(['image count', 'image size', 'body size', 'context window']);
export type LimitName = z.infer<typeof LimitName>;

/** What a request asks of the API. */
export interface Load {
  images: number;
  largeImages: number;
  bytes: number;
  /** The prompt, and room for the reply. */
  tokens: number;
}

interface Limit {
  /** How much of the limit a load uses. Above 1 it is refused. */
  share(load: Load, model: Model): number;
  describe(model: Model): string;
}

export function maxImages({ contextTokens }: Model): number {
  return contextTokens <= 200_000 ? 100 : 600;
}

export const LIMITS: Record<LimitName, Limit> = {
  'image count': {
    share: ({ images }, model) => images / maxImages(model),
    describe: (model) => `A request may hold ${maxImages(model)} images.`,
  },
  'image size': {
    share: ({ images, largeImages }) => (largeImages > 0 ? images / MANY_IMAGES : 0),
    describe: () =>
      `A request may hold only ${MANY_IMAGES} images if one has a side over ${formatCount(LARGE_SIDE)} pixels.`,
  },
  'body size': {
    share: ({ bytes }) => bytes / MAX_BODY_BYTES,
    describe: () => `A request may be ${formatBytes(MAX_BODY_BYTES)} long.`,
  },
  'context window': {
    share: ({ tokens }, { contextTokens }) => tokens / contextTokens,
    describe: ({ contextTokens }) =>
      `The prompt and the reply must fit in ${formatTokens(contextTokens)} tokens.`,
  },
};

/** The first limit of which a load uses more than `share`. */
export function limitPast(share: number, load: Load, model: Model): LimitName | undefined {
  return LimitName.options.find((name) => LIMITS[name].share(load, model) > share);
}
