import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Duplex } from 'node:stream';
import { z } from 'zod';
import { appPaths } from '../../paths';
import { PYTHON } from '../programs';

// Many connections over one exec stream, with resources/relay.py at the other end. A frame is its kind
// (1 byte), its connection (4) and its payload's length (4). Each side may have a window of data on its way
// for each connection, and gets it back as credit once that is read, so a slow reader holds up no other.

const FRAME = { ready: 0, open: 1, data: 2, end: 3, reset: 4, credit: 5 } as const;
const HEADER_BYTES = 9;
const WINDOW = 256 * 1024;
const MAX_PAYLOAD = 64 * 1024;
/** What the smallest frame from the sandbox takes of its window, since each one costs us an object. */
const MIN_COST = 1024;
/** The relay keeps to half of this, and lets further connections wait. */
const MAX_CHANNELS = 512;
const MAX_UNSENT_FRAMES = 50_000;
const NOTHING: Buffer = Buffer.alloc(0);

/** The ports that could not be listened on, with the name of each error. */
const Failures = z.record(z.string(), z.string().regex(/^E[A-Z]{1,20}$/));
export type Failures = z.infer<typeof Failures>;

type Send = (kind: number, payload?: Buffer, done?: () => void) => void;

function numberPayload(value: number): Buffer {
  const payload = Buffer.alloc(4);
  payload.writeUInt32BE(value);
  return payload;
}

/** One connection that a program in the sandbox has made. */
class Channel extends Duplex {
  readonly #send: Send;
  #credit = WINDOW;
  #owed = 0;
  #onCredit?: () => void;
  #hasEnded = false;

  constructor(send: Send) {
    super();
    this.#send = send;
  }

  receive(kind: number, payload: Buffer): void {
    if (kind === FRAME.credit) {
      this.#credit = Math.min(WINDOW, this.#credit + payload.readUInt32BE());
      const waiting = this.#onCredit;
      this.#onCredit = undefined;
      waiting?.();
    } else if (kind === FRAME.end) {
      this.#hasEnded = true;
      this.push(null);
    } else if (kind === FRAME.data && !this.#hasEnded) {
      this.#owed += Math.max(payload.length, MIN_COST);
      if (this.#owed > WINDOW) throw new Error('it sent more than it may');
      // A copy, so that a few unread bytes do not keep a large chunk in memory.
      this.push(Buffer.from(payload));
    } else this.destroy();
  }

  override _read(): void {
    if (this.#owed > 0) this.#send(FRAME.credit, numberPayload(this.#owed));
    this.#owed = 0;
  }

  override _write(chunk: Buffer, encoding: BufferEncoding, done: () => void): void {
    const length = Math.min(chunk.length, this.#credit, MAX_PAYLOAD);
    const writeRest = (): void => this._write(chunk.subarray(length), encoding, done);
    if (chunk.length === 0 || this.destroyed) done();
    else if (length === 0) this.#onCredit = writeRest;
    else {
      this.#credit -= length;
      this.#send(FRAME.data, chunk.subarray(0, length), writeRest);
    }
  }

  override _final(done: () => void): void {
    this.#send(FRAME.end);
    done();
  }

  /** After a clean end the relay has forgotten the connection, and ignores the reset. */
  override _destroy(_error: Error | null, done: () => void): void {
    this.#send(FRAME.reset);
    done();
  }
}

async function* framesOf(stream: Duplex): AsyncGenerator<{ kind: number; id: number; payload: Buffer }> {
  let pending = NOTHING;
  for await (const chunk of stream as AsyncIterable<Buffer>) {
    pending = Buffer.concat([pending, chunk]);
    while (pending.length >= HEADER_BYTES) {
      const end = HEADER_BYTES + pending.readUInt32BE(5);
      if (end > HEADER_BYTES + MAX_PAYLOAD) throw new Error('a frame was too long');
      if (pending.length < end) break;
      const payload = pending.subarray(HEADER_BYTES, end);
      yield { kind: pending.readUInt8(), id: pending.readUInt32BE(1), payload };
      pending = pending.subarray(end);
    }
  }
}

export interface RelayListener {
  onReady(failures: Failures): void;
  /** The port is the sandbox's word, and need not be one that was asked for. */
  onConnection(port: number, connection: Duplex): void;
}

/** Starts the relay on these ports of the sandbox's loopback. */
export async function startRelay(
  exec: (command: string[]) => Promise<Duplex>,
  ports: number[],
): Promise<Duplex> {
  const program = await readFile(join(appPaths.resources, 'relay.py'));
  // On stdin, since a command line would match much that the model hands to `pkill -f`.
  const loader = `import sys; exec(sys.stdin.buffer.read(${program.length}))`;
  const stream = await exec([...PYTHON, loader, ...ports.map(String)]);
  stream.write(program);
  return stream;
}

/** Serves a relay until its stream ends, and then ends its connections. Rejects if it breaks the rules. */
export async function serveRelay(stream: Duplex, listener: RelayListener): Promise<void> {
  const channels = new Map<number, Channel>();
  let unsent = 0;

  const senderFor =
    (id: number): Send =>
    (kind, payload = NOTHING, done) => {
      if (!stream.writable) return;
      if (++unsent > MAX_UNSENT_FRAMES) return void stream.destroy(new Error('it stopped reading'));
      const frame = [Buffer.of(kind), numberPayload(id), numberPayload(payload.length), payload];
      stream.write(Buffer.concat(frame), () => {
        unsent--;
        done?.();
      });
    };

  function open(id: number, port: number): void {
    if (channels.has(id)) throw new Error('it opened a connection twice');
    if (channels.size >= MAX_CHANNELS) return void senderFor(id)(FRAME.reset);
    const channel = new Channel(senderFor(id)).once('close', () => channels.delete(id));
    channels.set(id, channel);
    listener.onConnection(port, channel);
  }

  try {
    for await (const { kind, id, payload } of framesOf(stream)) {
      if (kind === FRAME.ready) listener.onReady(Failures.parse(JSON.parse(String(payload))));
      else if (kind === FRAME.open) open(id, payload.readUInt32BE());
      else channels.get(id)?.receive(kind, payload);
    }
  } finally {
    stream.destroy();
    for (const channel of channels.values()) channel.destroy();
  }
}
