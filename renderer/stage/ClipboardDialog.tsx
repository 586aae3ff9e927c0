import { type ReactNode, useState } from 'react';
import { report } from '../state/link';
import { Dialog, DialogActions } from '../ui/Dialog';
import { useSubmit } from '../ui/useSubmit';

interface ClipboardDialogProps {
  /** What was last copied on the desktop. */
  copied: string;
  onSend(text: string): void;
  onClose(): void;
}

/** Text crosses only when asked to, so the sandbox never sees what else the user has copied. */
export function ClipboardDialog({ copied, onSend, onClose }: ClipboardDialogProps): ReactNode {
  const [text, setText] = useState(copied);
  const { submit, busy } = useSubmit(async () => {
    onSend(text);
    onClose();
  });
  return (
    <Dialog title="The desktop's clipboard" onClose={onClose}>
      <form className="form" onSubmit={submit}>
        <textarea
          aria-label="Clipboard text"
          value={text}
          onChange={(event) => setText(event.target.value)}
        />
        <p className="hint">
          What you copy on the desktop appears here. Put your own text here to paste it there.{' '}
          <button type="button" className="link" onClick={() => report(navigator.clipboard.writeText(text))}>
            Copy to this computer
          </button>
        </p>
        <DialogActions submit="Send to the desktop" busy={busy} />
      </form>
    </Dialog>
  );
}
