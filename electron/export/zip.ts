import { basename } from 'node:path';
import { Readable } from 'node:stream';
import { ZipFile } from 'yazl';
import { messageOf } from '#shared/errors';
import { BODIES_NAME } from '../store/content/bodies';
import { logPath } from '../store/log-reader';
import type { ExportedSession, Observer } from './contents';

const LOG_NAME = basename(logPath('.'));

function* linesOf(values: object[]): Generator<Buffer> {
  for (const value of values) yield Buffer.from(`${JSON.stringify(value)}\n`);
}

/** A folder for each session, as it lies on disk. One picture is in memory at a time. */
export function zipOf(sessions: ExportedSession[], observer: Observer): Readable {
  const zip = new ZipFile();
  const output = zip.outputStream as Readable;
  const fail = (error: Error): unknown => output.destroy(error);
  zip.on('error', fail);

  async function fill(): Promise<void> {
    for (const { id, events, bodies, pictures } of sessions) {
      zip.addReadStream(Readable.from(linesOf(events)), `${id}/${LOG_NAME}`);
      if (bodies.length > 0) zip.addReadStream(Readable.from(linesOf(bodies)), `${id}/${BODIES_NAME}`);
      for (const picture of pictures) {
        const data = await picture.store.read(picture).catch(messageOf);
        observer.onPicture(picture, typeof data === 'string' ? data : undefined);
        if (typeof data === 'string') continue;
        const path = `${id}/images/${basename(picture.store.pathOf(picture))}`;
        // The next is read only once the zip has come to this one.
        await new Promise<void>((resolve) =>
          zip.addReadStreamLazy(path, { compress: false }, (take) => {
            take(null, Readable.from([data]));
            resolve();
          }),
        );
      }
    }
    zip.end();
  }

  fill().catch(fail);
  return output;
}
