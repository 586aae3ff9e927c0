import { type ReactNode, useState } from 'react';
import type { SessionListing } from '#shared/app/contract';
import { type Budget, formatKeep, sameBudget } from '#shared/log/options';
import { applyBudget } from '../../state/commands';
import { Dialog, DialogActions } from '../../ui/Dialog';
import { Problem, useSubmit } from '../../ui/forms/fields';

interface SweepEffectProps {
  session: SessionListing;
  budget: Budget;
  applied: Budget;
}

/** In a sweep's run the slider only previews, and applying asks first. */
export function SweepEffect({ session, budget, applied }: SweepEffectProps): ReactNode {
  const [isAsking, setAsking] = useState(false);
  const { submit, busy, problem } = useSubmit(async () => {
    await applyBudget(session, budget);
    setAsking(false);
  });
  const tested = `N = ${formatKeep(applied.keep)}`;
  if (sameBudget(budget, applied)) return <span>▾ A sweep is testing {tested}. Dragging only previews.</span>;
  const change = budget.keep === applied.keep ? 'the options' : `N = ${formatKeep(budget.keep)}`;
  return (
    <>
      <span>
        ▾ Still {tested}. A change voids this run of the sweep.{' '}
        <button type="button" className="link" onClick={() => setAsking(true)}>
          Apply…
        </button>
      </span>
      {isAsking && (
        <Dialog title="Void this run?" className="void-run" onClose={() => setAsking(false)}>
          <form className="form" onSubmit={submit}>
            <p>
              A sweep is testing {tested} here. If you apply {change}, the run goes on, but counts as neither
              a success nor a failure, even if you change it back.
            </p>
            <Problem text={problem} />
            <DialogActions submit="Apply and void" busy={busy} destructive />
          </form>
        </Dialog>
      )}
    </>
  );
}
