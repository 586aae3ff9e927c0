import type { Handlers } from '#shared/app/contract';
import type { ExportProgress } from '#shared/app/export';
import type { Library } from '../stored/library';
import { type DownloadParts, offerDownload } from './downloads';

type ExportHandlers = Pick<Handlers, 'offerExport' | 'followExport' | 'cancelExport'>;

export interface ExportParts extends DownloadParts {
  library: Library;
}

/** Lets a window make one export at a time. */
export function exportHandlers(parts: ExportParts, closed: AbortSignal): ExportHandlers {
  const { home, library } = parts;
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
      const onProgress = (latest: ExportProgress): void => {
        progress = latest;
      };
      const options = { home, kind, leaveOut, compareWith, signal, onProgress };
      try {
        return await offerDownload(parts, `afterimage-${session}.${kind}`, (path) =>
          exportSession(source, path, options),
        );
      } catch (error) {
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
