import { Duplex } from 'node:stream';

interface Link {
  stdout: AsyncIterator<Buffer>;
  write(chunk: Buffer, done: (error?: Error | null) => void): void;
  close(): void;
}

/** A program's stdin and stdout as the one stream that `Backend.exec` gives. It reads no faster than its reader. */
export function execStream({ stdout, write, close }: Link): Duplex {
  const stream = new Duplex({
    allowHalfOpen: false,
    read(): void {
      stdout.next().then(
        ({ done, value }) => stream.push(done ? null : value),
        (error: Error) => stream.destroy(error),
      );
    },
    write: (chunk: Buffer, _encoding, done): void => write(chunk, done),
    destroy(error, done): void {
      close();
      done(error);
    },
  });
  return stream;
}
