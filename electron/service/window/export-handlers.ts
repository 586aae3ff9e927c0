import { createReadStream } from 'node:fs';
import { join } from 'node:path';
import type { Handlers } from '#shared/app/contract';
import type { ExportProgress } from '#shared/app/export';
import type { Home } from '../../store/home';
import type { Download } from '../api';
import type { Library } from '../library';
import type { Tickets } from '../tickets';

type ExportHandlers = Pick<Handlers, 'offerExport' | 'followExport' | 'cancelExport'>;

export interface ExportParts {
  home: Home;
  library: Library;
  downloads: Tickets<Download>;
}

/**
 * Lets a window make one export at a time. It is written to disk first, so that the page hears of any
 * failure, and the download has only to stream a file.
 */
export function exportHandlers(
  { home, library, downloads }: ExportParts,
  closed: AbortSignal,
): ExportHandlers {
  let stopper = new AbortController();
  let progress: ExportProgress = { done: 0, total: 0 };

  return {
    async offerExport({ session, kind, leaveOut, compareWith: other }) {
      stopper.abort();
      stopper = new AbortController();
      progress = { done: 0, total: 0 };
      const signal = AbortSignal.any([closed, stopper.signal]);
      const source = library.folderOf(session);
      const compareWith = other && library.folderOf(other);
      const { exportSession } = await import('../../export/export');
      const { createUpload } = await import('../imports/upload');
      const { folder, remove } = await createUpload(home);
      const discard = (): void => void remove().catch(console.error);
      const name = `afterimage-${session}.${kind}`;
      const path = join(folder, name);
      const onProgress = (latest: ExportProgress): void => {
        progress = latest;
      };
      try {
        const report = await exportSession(source, path, {
          home,
          kind,
          leaveOut,
          compareWith,
          signal,
          onProgress,
        });
        const open: Download['open'] = () => createReadStream(path).once('close', discard);
        return { ...report, name, ticket: downloads.issue({ name, bytes: report.bytes, open }, discard) };
      } catch (error) {
        await remove();
        if (signal.aborted) return null;
        throw error;
      }
    },
    followExport: async () => progress,
    async cancelExport() {
      stopper.abort();
    },
  };
}
