export interface Size {
  width: number;
  height: number;
}

export interface ImageHeader extends Size {
  mediaType: string;
}

/** What the bytes say the image is, or undefined if they are no image that the API takes. */
export function readImageHeader(bytes: Buffer): ImageHeader | undefined {
  const has = (magic: string, at = 0) => bytes.toString('latin1', at, at + magic.length) === magic;
  try {
    if (has('\x89PNG\r\n\x1a\n')) return header('png', bytes.readUInt32BE(16), bytes.readUInt32BE(20));
    if (has('GIF8')) return header('gif', bytes.readUInt16LE(6), bytes.readUInt16LE(8));
    if (has('\xff\xd8')) return jpegHeader(bytes);
    if (has('RIFF') && has('WEBP', 8)) return webpHeader(bytes);
  } catch (error) {
    // Reading past the end means that the file is truncated.
    if (!(error instanceof RangeError)) throw error;
  }
  return undefined;
}

function header(format: string, width: number, height: number) {
  return width > 0 && height > 0 ? { mediaType: `image/${format}`, width, height } : undefined;
}

function jpegHeader(bytes: Buffer) {
  for (let at = 2; bytes[at] === 0xff; at += 2 + bytes.readUInt16BE(at + 2)) {
    const marker = bytes.readUInt8(at + 1);
    const startsFrame = marker >> 4 === 0xc && ![0xc4, 0xc8, 0xcc].includes(marker);
    if (startsFrame) return header('jpeg', bytes.readUInt16BE(at + 7), bytes.readUInt16BE(at + 5));
  }
  return undefined;
}

function webpHeader(bytes: Buffer) {
  const fourteenBits = 0x3fff;
  switch (bytes.toString('latin1', 12, 16)) {
    case 'VP8 ':
      return header('webp', bytes.readUInt16LE(26) & fourteenBits, bytes.readUInt16LE(28) & fourteenBits);
    case 'VP8L': {
      const packed = bytes.readUInt32LE(21);
      return header('webp', (packed & fourteenBits) + 1, ((packed >> 14) & fourteenBits) + 1);
    }
    case 'VP8X':
      return header('webp', bytes.readUIntLE(24, 3) + 1, bytes.readUIntLE(27, 3) + 1);
    default:
      return undefined;
  }
}
