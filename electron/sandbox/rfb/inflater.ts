import { createInflate } from 'node:zlib';

/** Inflates the pieces of one endless zlib stream, each of which the sender has flushed. */
export class Inflater {
  readonly #zlib = createInflate({ chunkSize: 256 * 1024 });

  inflate(piece: Buffer, maxBytes: number): Promise<Buffer> {
    const zlib = this.#zlib;
    const chunks: Buffer[] = [];
    let length = 0;
    const collect = (chunk: Buffer): void => {
      chunks.push(chunk);
      length += chunk.length;
      if (length > maxBytes) zlib.destroy(new Error('a screen update was larger than its area'));
    };
    return new Promise((resolve, reject) => {
      zlib.on('data', collect).once('error', reject);
      zlib.write(piece);
      zlib.flush(() => {
        if (zlib.destroyed) return;
        zlib.off('data', collect).off('error', reject);
        resolve(Buffer.concat(chunks));
      });
    });
  }

  close(): void {
    this.#zlib.close();
  }
}
