import { type ReactNode, type RefObject, useEffect, useEffectEvent, useRef, useState } from 'react';
import type { SessionListing } from '#shared/app/contract';
import { FilePicker } from '../ui/forms/FilePicker';
import { DesktopFrame } from './DesktopFrame';
import { ClipboardDialog } from './files/ClipboardDialog';
import { FilesDialog } from './files/FilesDialog';
import { useFileDrop, useUploads } from './files/transfer';
import { useViewer } from './useViewer';

export function LiveDesktop({ session }: { session: SessionListing }): ReactNode {
  const { id, takenOver } = session;
  const screen = useRef<HTMLDivElement>(null);
  const connected = useViewer(screen, id, takenOver);
  const uploads = useUploads(id);
  const [dialog, setDialog] = useState<'files' | 'clipboard'>();
  const dropping = useFileDrop(uploads.send);
  const closeDialog = (): void => setDialog(undefined);

  const status = (): string => {
    if (dropping) return 'Drop to put it in Downloads';
    if (uploads.current) return `Sending ${uploads.current}…`;
    if (!connected) return 'Connecting to the desktop…';
    return takenOver ? 'You have the mouse and keyboard' : 'Live · view only';
  };

  return (
    <>
      <div className="stage-screen">
        <DesktopFrame
          ref={screen}
          session={session}
          connected={connected}
          receptive={takenOver || dropping}
        />
      </div>
      <div className="stage-caption">
        <span className={connected ? 'dot tone-good' : 'dot tone-neutral pulsing'} />
        <span className="truncated">{status()}</span>
        {takenOver && <FocusToggle screen={screen} />}
        {takenOver && (
          <button type="button" className="link" onClick={() => setDialog('clipboard')}>
            Clipboard
          </button>
        )}
        <FilePicker takes="files" className="link" onPick={uploads.send}>
          Add files
        </FilePicker>
        <button type="button" className="link" onClick={() => setDialog('files')}>
          Save files
        </button>
      </div>
      {dialog === 'files' && <FilesDialog session={id} onClose={closeDialog} />}
      {dialog === 'clipboard' && <ClipboardDialog session={id} onClose={closeDialog} />}
    </>
  );
}

/** A taken-over desktop gets every key, Tab too, so one key is kept back as the way in and out. */
function FocusToggle({ screen }: { screen: RefObject<HTMLElement | null> }): ReactNode {
  const toggle = useRef<HTMLButtonElement>(null);
  const enter = (): void => screen.current?.querySelector('canvas')?.focus();

  const pass = useEffectEvent((event: KeyboardEvent): void => {
    if (event.key !== 'F6' || event.shiftKey || event.ctrlKey || event.altKey || event.metaKey) return;
    event.preventDefault();
    event.stopPropagation();
    if (screen.current?.contains(document.activeElement)) toggle.current?.focus();
    else enter();
  });
  useEffect(() => {
    window.addEventListener('keydown', pass, { capture: true });
    return () => window.removeEventListener('keydown', pass, { capture: true });
  }, []);

  return (
    <button
      ref={toggle}
      type="button"
      className="link"
      title="F6 moves the keyboard into the desktop, and out again"
      aria-keyshortcuts="F6"
      onClick={enter}
    >
      Keys (F6)
    </button>
  );
}
