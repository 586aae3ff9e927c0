import { type ReactNode, useEffect, useEffectEvent, useId } from 'react';

interface DialogProps {
  title: string;
  className?: string;
  onClose(): void;
  /** Hears every key, also once the control that had the focus has gone. */
  onKeyDown?(event: KeyboardEvent): void;
  children: ReactNode;
}

function showModal(dialog: HTMLDialogElement | null): void {
  dialog?.showModal();
}

export function Dialog({ title, className = '', onClose, onKeyDown, children }: DialogProps): ReactNode {
  const heading = useId();
  const hear = useEffectEvent((event: KeyboardEvent): void => onKeyDown?.(event));
  useEffect(() => {
    addEventListener('keydown', hear);
    return () => removeEventListener('keydown', hear);
  }, []);
  return (
    <dialog ref={showModal} className={`dialog ${className}`} aria-labelledby={heading} onClose={onClose}>
      <h2 id={heading}>{title}</h2>
      {children}
    </dialog>
  );
}

interface DialogActionsProps {
  submit: string;
  busy: boolean;
  destructive?: boolean;
  /** What must be in sight when the button is pressed, however far the form has scrolled. */
  note?: string;
}

/** Closes the element itself, which hands the focus back to whatever opened it. */
export function CloseButton({ primary, children }: { primary?: boolean; children: string }): ReactNode {
  return (
    <button
      type="button"
      className={primary ? 'button primary' : 'button'}
      onClick={(event) => event.currentTarget.closest('dialog')?.close()}
    >
      {children}
    </button>
  );
}

export function DialogActions({ submit, busy, destructive, note }: DialogActionsProps): ReactNode {
  return (
    <div className="dialog-actions">
      {note && (
        <p className="truncated" title={note}>
          {note}
        </p>
      )}
      <CloseButton>Cancel</CloseButton>
      <button type="submit" className={destructive ? 'button destructive' : 'button primary'} disabled={busy}>
        {submit}
      </button>
    </div>
  );
}

/** The buttons of a dialog that has nothing left to do but close. */
export function DialogEnd({ children }: { children: string }): ReactNode {
  return (
    <div className="dialog-actions">
      <CloseButton primary>{children}</CloseButton>
    </div>
  );
}

/** Says why a dialog has nothing to offer. */
export function RefusalDialog({ children, ...dialog }: DialogProps): ReactNode {
  return (
    <Dialog {...dialog}>
      <p>{children}</p>
      <DialogEnd>Close</DialogEnd>
    </Dialog>
  );
}
