/** Reads exact numbers of bytes from a stream, however they were split into chunks. */
export class ByteReader {
  readonly #chunks: AsyncIterator<Buffer>;
  #buffered: Buffer = Buffer.alloc(0);

  constructor(source: AsyncIterable<Buffer>) {
    this.#chunks = source[Symbol.asyncIterator]();
  }

  async read(length: number): Promise<Buffer> {
    const parts = [this.#buffered];
    for (let available = this.#buffered.length; available < length; ) {
      const { done, value } = await this.#chunks.next();
      if (done) throw new Error('the connection closed');
      parts.push(value);
      available += value.length;
    }
    const bytes = parts.length === 1 ? this.#buffered : Buffer.concat(parts);
    this.#buffered = bytes.subarray(length);
    return bytes.subarray(0, length);
  }

  async uint8(): Promise<number> {
    return (await this.read(1)).readUInt8();
  }

  async uint32(): Promise<number> {
    return (await this.read(4)).readUInt32BE();
  }
}
