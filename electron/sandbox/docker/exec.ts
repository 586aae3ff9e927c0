import type { Duplex } from 'node:stream';
import type { Container } from 'dockerode';
import { execStream } from '../exec-stream';

const HEADER_BYTES = 8;
const STDERR = 2;
const KEPT_STDERR_CHARACTERS = 500;

/**
 * Picks stdout from the frames in which the engine sends a program's output. A program that ends after
 * writing to stderr has failed, and its last words become the error.
 */
export async function* stdoutOf(frames: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let pending: Buffer = Buffer.alloc(0);
  let stderr = '';
  for await (const chunk of frames) {
    pending = Buffer.concat([pending, chunk]);
    while (pending.length >= HEADER_BYTES) {
      const end = HEADER_BYTES + pending.readUInt32BE(4);
      if (pending.length < end) break;
      const payload = pending.subarray(HEADER_BYTES, end);
      if (pending[0] === STDERR) stderr = `${stderr}${payload}`.slice(-KEPT_STDERR_CHARACTERS);
      else yield payload;
      pending = pending.subarray(end);
    }
  }
  if (stderr) throw new Error(stderr.trim());
}

/** Starts a program in the container, and gives its stdin and stdout as one stream. */
export async function openExec(
  container: Container,
  command: string[],
  abortSignal?: AbortSignal,
): Promise<Duplex> {
  const exec = await container.exec({
    Cmd: command,
    AttachStdin: true,
    AttachStdout: true,
    AttachStderr: true,
    abortSignal,
  });
  const socket = await exec.start({ hijack: true, stdin: true, abortSignal });
  const stream = execStream({
    // At its end, a plain iterator may destroy the socket with an error, and so lose what is not yet read.
    stdout: stdoutOf(socket.iterator({ destroyOnReturn: false })),
    write: (chunk, done) => socket.write(chunk, done),
    close: () => socket.destroy(),
  });
  socket.on('error', (error) => stream.destroy(error));
  return stream;
}
