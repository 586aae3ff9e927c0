import { createHash } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { constants, deflateRawSync } from 'node:zlib';
import type { Size } from '#shared/geometry';
import { ByteReader } from '../../../electron/sandbox/rfb/streams';

const TILE = 64;
const BACKGROUND = Buffer.from('33475b', 'hex');
const ZLIB_HEADER = Buffer.of(0x78, 0x01);
const [ZRLE, SOLID] = [16, 1];
const Client = { setPixelFormat: 0, setEncodings: 2, requestUpdate: 3, key: 4, pointer: 5 };

const uint16s = (...values) => Buffer.from(Uint16Array.from(values).buffer).swap16();
const uint32 = (value) => uint16s(value >>> 16, value);

/** A screen of plain tiles, and as much of an RFB server as it takes to watch it. */
export class MemoryScreen extends EventEmitter {
  /** What every screen starts with in place of plain tiles: a whole screen's ZRLE data, deflated. */
  static picture?: Buffer;
  readonly #tiles = [];
  #marks = 0;

  constructor(readonly size: Size) {
    super();
    for (let y = 0; y < size.height; y += TILE) {
      for (let x = 0; x < size.width; x += TILE) {
        const rect = uint16s(x, y, Math.min(TILE, size.width - x), Math.min(TILE, size.height - y));
        this.#tiles.push({ rect, colour: BACKGROUND });
      }
    }
  }

  /** Colours the next tile with the first three bytes. */
  mark(bytes: Buffer) {
    const tile = this.#tiles[this.#marks++ % this.#tiles.length];
    tile.colour = bytes.subarray(0, 3);
    this.emit('change', tile);
  }

  /** Rejects when the client has gone. */
  async serve(stdin, stdout) {
    const input = new ByteReader(stdin);
    const { width, height } = this.size;
    stdout.write('RFB 003.008\n');
    await input.read(12);
    stdout.write(Buffer.of(1, 1));
    await input.read(1);
    stdout.write(uint32(0));
    await input.read(1);
    stdout.write(Buffer.concat([uint16s(width, height), Buffer.alloc(16), uint32(0)]));

    let header = ZLIB_HEADER;
    const send = (rect, tiles, picture?) => {
      const plain = Buffer.concat(tiles.flatMap(({ colour }) => [Buffer.of(SOLID), colour]));
      const data = Buffer.concat([
        header,
        picture ?? deflateRawSync(plain, { finishFlush: constants.Z_SYNC_FLUSH }),
      ]);
      header = Buffer.alloc(0);
      stdout.write(Buffer.concat([uint16s(0, 1), rect, uint32(ZRLE), uint32(data.length), data]));
    };
    const sendTile = (tile) => send(tile.rect, [tile]);
    try {
      for (;;) {
        const type = await input.uint8();
        if (type === Client.setPixelFormat) await input.read(19);
        else if (type === Client.setEncodings) await input.read(4 * (await input.read(3)).readUInt16BE(1));
        else if (type === Client.key || type === Client.pointer)
          this.mark(
            createHash('sha256')
              .update(await input.read(type === Client.key ? 7 : 5))
              .digest(),
          );
        else if (type !== Client.requestUpdate)
          throw new Error(`The screen takes no message of type ${type}.`);
        else if ((await input.read(9))[0] === 0) {
          send(uint16s(0, 0, width, height), this.#tiles, MemoryScreen.picture);
          this.off('change', sendTile).on('change', sendTile);
        }
      }
    } finally {
      this.off('change', sendTile);
    }
  }
}
