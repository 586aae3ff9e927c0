import { create } from 'zustand';
import type { ImportReport, Push } from '#shared/app/contract';
import { messageOf } from '#shared/errors';
import { gather, type Offering } from '../files/given';
import { piecesOf } from '../files/pieces';
import { showOpenLog } from '../state/app';
import { openSession, service } from '../state/link';

export interface Progress {
  stage: 'uploading' | 'reading';
  label: string;
  bytes: number;
  /** 0 while it is not known. */
  total: number;
}

type ImportState =
  | { stage: 'choosing'; problem?: string }
  | Progress
  | { stage: 'imported'; label: string; report: ImportReport };

export const useImport = create<ImportState>(() => ({ stage: 'choosing' }));

/** The text in the dialog's field, kept until it has been imported. In memory only: it can be megabytes. */
export const usePastedLog = create<string>(() => '');

/** Whether the next log's requests are taken as one run. */
export const useOneSession = create<boolean>(() => false);

let current: { stopper: AbortController; ticket?: string } | undefined;

function show(state: ImportState): void {
  useImport.setState(state, true);
}

/** Cancels an import that is under way, and forgets the outcome of one that is not. */
export function resetImport(): void {
  current?.stopper.abort();
  // Without a link the service discards it by itself.
  if (current?.ticket) service.call('cancelImport', { ticket: current.ticket }).catch(() => {});
  current = undefined;
  show({ stage: 'choosing' });
}

export function takeImportProgress({ ticket, bytes, total }: Extract<Push, { type: 'importing' }>): void {
  if (ticket === current?.ticket) useImport.setState({ bytes, total });
}

/** One piece is in memory at a time, on either side. */
async function upload(ticket: string, offering: Offering, signal: AbortSignal): Promise<void> {
  const { files, total } = await gather(offering, signal);
  let bytes = 0;
  for (const { path, file } of files) {
    const ifUnreadable = `${path} cannot be read. If it is still being written, open a copy.`;
    for await (const piece of piecesOf(file, ifUnreadable)) {
      signal.throwIfAborted();
      show({ stage: 'uploading', label: offering.label, bytes, total });
      await service.call('appendImport', { ticket, path, base64: piece.toBase64() });
      bytes += piece.length;
    }
  }
}

/** Takes files from the page, or the ticket of a path that the main process holds. Failures show in the dialog. */
export async function importLog(source: Offering | { label: string; ticket: string }): Promise<void> {
  const { label } = source;
  const text = 'files' in source ? source.text : undefined;
  if (text) usePastedLog.setState(text);
  resetImport();
  const attempt: typeof current = { stopper: new AbortController() };
  const { signal } = attempt.stopper;
  current = attempt;
  show({ stage: 'uploading', label, bytes: 0, total: 0 });
  showOpenLog();
  try {
    const { ticket } = 'ticket' in source ? source : await service.call('startImport', {});
    attempt.ticket = ticket;
    if ('files' in source) await upload(ticket, source, signal);
    signal.throwIfAborted();
    show({ stage: 'reading', label, bytes: 0, total: 0 });
    const report = await service.call('finishImport', { ticket, oneSession: useOneSession.getState() });
    if (!report || signal.aborted) return;
    if (text) usePastedLog.setState('');
    useOneSession.setState(false);
    finish(label, report);
  } catch (error) {
    if (!signal.aborted) show({ stage: 'choosing', problem: messageOf(error) });
    if (attempt.ticket) service.call('cancelImport', { ticket: attempt.ticket }).catch(() => {});
  } finally {
    if (current === attempt) current = undefined;
  }
}

/** The session opens at once. The dialog stays over it only with something to tell. */
function finish(label: string, report: ImportReport): void {
  const [first, ...others] = report.sessions;
  if (first) openSession(first);
  if (others.length + report.problems.length === 0) show({ stage: 'choosing' });
  else {
    show({ stage: 'imported', label, report });
    showOpenLog();
  }
}
