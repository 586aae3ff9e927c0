import { createHash } from 'node:crypto';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Transformer } from '@napi-rs/image';
import { FORMAT_VERSION } from '#shared/log/events';

/** Writes a session that holds one 64×40 image, and gives that image's id. */
export async function writeSession(home: string, session: string): Promise<string> {
  const size = { width: 64, height: 40 };
  const png = await Transformer.fromRgbaPixels(Buffer.alloc(64 * 40 * 4, 200), size.width, size.height).png();
  const id = createHash('sha256').update(png).digest('hex');
  const image = { id, bytes: png.length, mediaType: 'image/png', ...size };
  const events = [
    {
      type: 'session',
      at: 1,
      format: FORMAT_VERSION,
      id: session,
      task: 'Look',
      sandbox: { size, network: false },
    },
    { type: 'message', at: 2, from: 'user', parts: [{ type: 'image', kind: 'screenshot', ref: image }] },
  ];
  const folder = join(home, 'sessions', session);
  await mkdir(join(folder, 'images'), { recursive: true });
  await writeFile(join(folder, 'images', `${id}.png`), png);
  await writeFile(join(folder, 'events.jsonl'), events.map((event) => `${JSON.stringify(event)}\n`).join(''));
  return id;
}
