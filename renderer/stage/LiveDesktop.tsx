import type RFB from '@novnc/novnc';
import { type DragEvent, type ReactNode, useEffect, useRef, useState } from 'react';
import type { SessionListing } from '#shared/contract';
import { shapeOf } from '../ui/Screenshot';
import { ClipboardDialog } from './ClipboardDialog';
import { FilesDialog } from './files/FilesDialog';
import { useUploads } from './files/useUploads';
import { useViewer } from './useViewer';

function useCopiedText(viewer: RFB | undefined): [string, (text: string) => void] {
  const [copied, setCopied] = useState('');
  useEffect(() => {
    const onCopy = (event: Event): void => setCopied((event as CustomEvent<{ text: string }>).detail.text);
    viewer?.addEventListener('clipboard', onCopy);
    return () => viewer?.removeEventListener('clipboard', onCopy);
  }, [viewer]);
  const send = (text: string): void => {
    viewer?.clipboardPasteFrom(text);
    setCopied(text);
  };
  return [copied, send];
}

export function LiveDesktop({ session: { id, sandbox, takenOver } }: { session: SessionListing }): ReactNode {
  const screen = useRef<HTMLDivElement>(null);
  const picker = useRef<HTMLInputElement>(null);
  const viewer = useViewer(screen, id, takenOver);
  const uploads = useUploads(id);
  const [copied, sendText] = useCopiedText(viewer);
  const [dialog, setDialog] = useState<'files' | 'clipboard'>();
  const [dropping, setDropping] = useState(false);
  const closeDialog = (): void => setDialog(undefined);

  const onDrag = (event: DragEvent): void => {
    event.preventDefault();
    setDropping(event.type === 'dragover');
    if (event.type === 'drop') uploads.send(event.dataTransfer.files);
  };

  const status = (): string => {
    if (dropping) return 'Drop to put it in Downloads';
    if (uploads.current) return `Sending ${uploads.current}…`;
    if (!viewer) return 'Connecting to the desktop…';
    return takenOver ? 'You have the mouse and keyboard' : 'Live · view only';
  };

  return (
    <>
      <div className="stage-screen">
        <div
          ref={screen}
          className={takenOver || dropping ? 'screenshot receptive' : 'screenshot'}
          style={shapeOf(sandbox.size)}
          role="application"
          aria-label="The live desktop"
          onDragOver={onDrag}
          onDragLeave={onDrag}
          onDrop={onDrag}
        />
      </div>
      <div className="stage-caption">
        <span className={viewer ? 'dot tone-good' : 'dot tone-neutral pulsing'} />
        <span className="truncated">{status()}</span>
        {takenOver && (
          <button type="button" className="link" onClick={() => setDialog('clipboard')}>
            Clipboard
          </button>
        )}
        <button type="button" className="link" onClick={() => picker.current?.click()}>
          Add files
        </button>
        <button type="button" className="link" onClick={() => setDialog('files')}>
          Save a file
        </button>
        <input
          ref={picker}
          type="file"
          multiple
          hidden
          onChange={({ target }) => {
            uploads.send(target.files);
            target.value = '';
          }}
        />
      </div>
      {dialog === 'files' && <FilesDialog session={id} onClose={closeDialog} />}
      {dialog === 'clipboard' && <ClipboardDialog copied={copied} onSend={sendText} onClose={closeDialog} />}
    </>
  );
}
