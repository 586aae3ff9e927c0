import './other-agents.css';
import { type ReactNode, useEffect, useState } from 'react';
import { droppedItems, holdsFiles, transferred } from '../files/given';
import { sendFiles } from '../stage/files/transfer';
import { useApp } from '../state/app';
import { useLog } from '../state/log';
import { importLog, useImport } from './importing';

const TAKES_ITS_OWN_PASTE = 'input:not([type="radio"]), textarea, [role="application"]';

/** A form that is being filled in, or an import under way, is not swept aside by a stray drop or paste. */
function isOccupied(): boolean {
  return 'bytes' in useImport.getState() || document.querySelector('dialog[open]:not(.takes-logs)') !== null;
}

/** During a take-over all that is handed to the window is meant for that desktop, unless Open log asks for it. */
function takenOverSession(): string | undefined {
  const { sessions, dialog } = useApp.getState();
  const session = sessions.find(({ id }) => id === useLog.getState().session);
  return session?.takenOver && dialog !== 'open-log' ? session.id : undefined;
}

function openAsLog(transfer: DataTransfer | null): void {
  const offering = transfer && !isOccupied() && transferred(transfer);
  if (offering) void importLog(offering);
}

/** Or the browser refuses a drop made just as the pointer reaches another element. This serves every place to drop. */
function onDragEnter(event: DragEvent): void {
  if (holdsFiles(event.dataTransfer)) event.preventDefault();
}

function onDrop({ dataTransfer }: DragEvent): void {
  const session = takenOverSession();
  if (!session) openAsLog(dataTransfer);
  else if (dataTransfer && !isOccupied()) void sendFiles(session, droppedItems(dataTransfer));
}

function onPaste({ target, clipboardData }: ClipboardEvent): void {
  const isTaken = [target, document.activeElement].some(
    (place) => place instanceof Element && place.closest(TAKES_ITS_OWN_PASTE),
  );
  if (!isTaken && !takenOverSession()) openAsLog(clipboardData);
}

/** A popover, so that it also covers the dialog. */
function raise(overlay: HTMLElement | null): void {
  overlay?.showPopover();
}

/** Imports what is dropped on the window or pasted into it, unless it is meant for the desktop. */
export function LogDrop(): ReactNode {
  const [hovering, setHovering] = useState(false);

  useEffect(() => {
    const listening = new AbortController();
    const { signal } = listening;
    function onDrag(event: DragEvent): void {
      const isOurs = !event.defaultPrevented && holdsFiles(event.dataTransfer);
      const isInside =
        event.type === 'dragover' || (event.type === 'dragleave' && event.relatedTarget !== null);
      setHovering(isOurs && isInside && !isOccupied());
      if (!isOurs) return;
      event.preventDefault();
      if (event.type === 'drop') onDrop(event);
    }
    for (const type of ['dragover', 'dragleave', 'drop'] as const) addEventListener(type, onDrag, { signal });
    addEventListener('dragenter', onDragEnter, { signal });
    addEventListener('paste', onPaste, { signal });
    return () => listening.abort();
  }, []);

  if (!hovering) return null;
  return (
    <div ref={raise} className="drop-overlay" popover="manual">
      {takenOverSession() ? (
        <strong>Drop to put it in the desktop’s Downloads</strong>
      ) : (
        <>
          <strong>Drop to open the log</strong>
          <p>A request dump, a .zip export, a database with its -wal file, or a whole run folder</p>
        </>
      )}
    </div>
  );
}
