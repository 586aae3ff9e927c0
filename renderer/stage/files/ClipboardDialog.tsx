import { type ReactNode, useEffect, useState } from 'react';
import { CLIPBOARD_TOO_LARGE, ClipboardText } from '#shared/desktop/transfer';
import { report, service } from '../../state/link';
import { Dialog, DialogActions } from '../../ui/Dialog';
import { Problem, useSubmit } from '../../ui/forms/fields';

/** Text crosses only when asked to, so the sandbox never sees what else the user has copied. */
export function ClipboardDialog({ session, onClose }: { session: string; onClose(): void }): ReactNode {
  const [copied, setCopied] = useState('');
  const [typed, setTyped] = useState<string>();
  const text = typed ?? copied;
  const { submit, busy, problem } = useSubmit(async () => {
    if (!ClipboardText.safeParse(text).success) throw new Error(CLIPBOARD_TOO_LARGE);
    await service.call('writeClipboard', { session, text });
    onClose();
  });

  useEffect(() => report(service.call('readClipboard', { session }).then(setCopied)), [session]);

  return (
    <Dialog title="The desktop's clipboard" onClose={onClose}>
      <form className="form" onSubmit={submit}>
        <textarea
          aria-label="Clipboard text"
          value={text}
          onChange={(event) => setTyped(event.target.value)}
        />
        <p className="hint">
          What you copy on the desktop appears here. Put your own text here to paste it there.{' '}
          <button type="button" className="link" onClick={() => report(navigator.clipboard.writeText(text))}>
            Copy to this computer
          </button>
        </p>
        <Problem text={problem} />
        <DialogActions submit="Send to the desktop" busy={busy} />
      </form>
    </Dialog>
  );
}
