import { type ReactNode, useRef, useState } from 'react';
import type { SessionListing } from '#shared/contract';
import { useLog } from '../state/log';
import { Marks, shapeOf } from '../ui/Screenshot';
import { useAwaitedMarks } from './awaited';
import { ClipboardDialog } from './files/ClipboardDialog';
import { FilesDialog } from './files/FilesDialog';
import { useFileDrop } from './files/useFileDrop';
import { useUploads } from './files/useUploads';
import { useViewer } from './useViewer';

export function LiveDesktop({ session }: { session: SessionListing }): ReactNode {
  const { id, sandbox, takenOver } = session;
  const marks = useAwaitedMarks(session);
  const view = useLog((log) => log.setup?.view);
  const screen = useRef<HTMLDivElement>(null);
  const picker = useRef<HTMLInputElement>(null);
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
        <div
          ref={screen}
          className={takenOver || dropping ? 'screenshot receptive' : 'screenshot'}
          style={shapeOf(sandbox.size)}
          role="application"
          aria-label="The live desktop"
        />
        {view && marks.length > 0 && (
          <div className="screenshot overlay" style={shapeOf(sandbox.size)}>
            <Marks marks={marks} size={view} />
          </div>
        )}
      </div>
      <div className="stage-caption">
        <span className={connected ? 'dot tone-good' : 'dot tone-neutral pulsing'} />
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
      {dialog === 'clipboard' && <ClipboardDialog session={id} onClose={closeDialog} />}
    </>
  );
}
