import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { Home } from '../../store/home';
import { holdStaging } from '../../store/staging';
import type { Download } from '../api';
import type { Tickets } from '../tickets';

export interface DownloadParts {
  home: Home;
  downloads: Tickets<Download>;
}

/**
 * Has `write` make a file, and gives a ticket for it. It is written to disk first, so that the page hears of any
 * failure, and the download has only to stream it. The file goes once it is fetched, or its ticket lapses.
 */
export async function offerDownload<Report extends object>(
  { home, downloads }: DownloadParts,
  name: string,
  write: (path: string) => Promise<Report>,
): Promise<Report & { name: string; ticket: string }> {
  const { folder, remove } = await holdStaging(home);
  const discard = (): void => void remove().catch(console.error);
  // Not `name`, which may be too long for this disk, or name a device on Windows.
  const path = join(folder, 'download');
  try {
    const report = await write(path);
    const { size: bytes } = await stat(path);
    const open: Download['open'] = () => createReadStream(path).once('close', discard);
    return { ...report, name, ticket: downloads.issue({ name, bytes, open }, discard) };
  } catch (error) {
    await remove();
    throw error;
  }
}
