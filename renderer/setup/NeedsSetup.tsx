import type { ReactNode } from 'react';
import { showSetup } from '../state/app';
import { CloseButton } from '../ui/Dialog';

/** Takes the place of a dialog's buttons while what it starts cannot run. */
export function NeedsSetup({ onClose, children }: { onClose(): void; children: ReactNode }): ReactNode {
  function setUp(): void {
    onClose();
    showSetup();
  }
  return (
    <>
      <p className="note tone-warning">{children}</p>
      <div className="dialog-actions">
        <CloseButton>Cancel</CloseButton>
        <button type="button" className="button primary" onClick={setUp}>
          Set up
        </button>
      </div>
    </>
  );
}
