import { invalid } from './errors';
import { sha256 } from './fingerprint';
import { type ImageHeader, readImageHeader, type Size } from './image-header';
import type { ImageTier } from './models';
import { type Request, withNested } from './request';
import type { ImageBlock } from './schema';

const PATCH = 28;
const MAX_BASE64_BYTES = 10 * 1024 * 1024;
const MANY_IMAGES = 20;

/** The SHA-256 of each image's bytes, in order, wherever it sits in a request body. */
export function imagesIn(body: unknown): string[] {
  if (typeof body !== 'object' || body === null) return [];
  const { type, source } = body as Partial<ImageBlock>;
  if (type === 'image' && source?.type === 'base64') return [sha256(Buffer.from(source.data, 'base64'))];
  return Object.values(body).flatMap(imagesIn);
}

export function validateImages({ parts, model }: Request) {
  const images = parts.flatMap((part) => {
    const fromToolset = part.block.type === 'tool_result' && Boolean(part.block.toolset_name);
    return withNested(part).flatMap(({ block, path }) => {
      if (block.type !== 'image') return [];
      const mustFit = fromToolset || block.transformations?.oversized_image === 'error';
      return [{ path, mustFit, ...validateSource(block, path) }];
    });
  });

  const maxCount = model.contextWindow > 200_000 ? 600 : 100;
  if (images.length > maxCount) throw invalid(`Too many images: ${images.length} > ${maxCount} maximum`);

  const maxSide = images.length > MANY_IMAGES ? 3000 : 8000;
  const paths = images
    .filter(({ width, height }) => Math.max(width, height) > maxSide)
    .map(({ path }) => path);
  if (paths.length > 0) {
    throw invalid(
      `${paths[0]}: At least one of the image dimensions exceed max allowed size: ${maxSide} pixels`,
      {
        error_code: 'image_dimensions_too_large',
        max_side_length_pixels: maxSide,
        paths,
      },
    );
  }

  const oversized = images.find((image) => image.mustFit && !fits(image, model.imageTier));
  if (oversized) {
    const { path, width, height } = oversized;
    throw invalid(
      `${path}: a ${width}x${height} image exceeds this model's limits and will not be downsized`,
    );
  }
}

function validateSource(block: ImageBlock, path: string) {
  const { data, media_type } = block.source;
  if (data.length > MAX_BASE64_BYTES) {
    throw invalid(`${path}: image exceeds 10 MB maximum: ${data.length} bytes > ${MAX_BASE64_BYTES} bytes`);
  }
  const header = headerOf(block);
  if (!header) {
    throw invalid(`${path}: Could not process image`, {
      error_code: 'media_processing_failed',
      paths: [path],
    });
  }
  if (header.mediaType !== media_type) {
    throw invalid(`${path}: The image was specified as ${media_type}, but appears to be ${header.mediaType}`);
  }
  return header;
}

// Validation and counting both ask, and decoding is the slow part.
const headers = new WeakMap<ImageBlock, ImageHeader | undefined>();

function headerOf(block: ImageBlock) {
  if (!headers.has(block)) {
    const bytes = Buffer.from(block.source.data, 'base64');
    // Node skips what is not base64, which shows as a shortfall in length.
    const isBase64 = Math.ceil(bytes.length / 3) * 4 === block.source.data.length;
    headers.set(block, isBase64 ? readImageHeader(bytes) : undefined);
  }
  return headers.get(block);
}

export function imageTokens(block: ImageBlock, tier: ImageTier) {
  const size = headerOf(block);
  if (!size) throw new Error('An image was counted before it was validated');
  return patches(shrinkToFit(size, tier));
}

const patches = ({ width, height }: Size) => Math.ceil(width / PATCH) * Math.ceil(height / PATCH);

const fits = (size: Size, tier: ImageTier) =>
  Math.max(size.width, size.height) <= tier.maxEdge && patches(size) <= tier.maxTokens;

/** The largest size of this aspect that fits, laid on its long edge: the patch count is the same. */
function shrinkToFit({ width, height }: Size, tier: ImageTier): Size {
  const [long, short] = [Math.max(width, height), Math.min(width, height)];
  for (let edge = Math.min(long, tier.maxEdge); ; edge--) {
    const size = { width: edge, height: Math.max(1, roundHalfToEven((edge * short) / long)) };
    if (fits(size, tier)) return size;
  }
}

const roundHalfToEven = (value: number) =>
  value % 1 === 0.5 ? 2 * Math.round(value / 2) : Math.round(value);
