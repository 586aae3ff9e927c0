import { type ReactNode, useMemo } from 'react';
import { create } from 'zustand';
import type { SessionListing } from '#shared/app/contract';
import { formatCount } from '#shared/format';
import { type Plans, SHORT_SESSION, useIsAtRest } from '../../context/usePlans';
import { NumberField } from '../../ui/forms/NumberField';
import { type NumberKind, wholeNumbers } from '../../ui/forms/number-kinds';
import { type Contrast, contrastOfBudget, describeLongerRuns, everyImage, project } from './projection';

const COUNTS = wholeNumbers(1, 10_000_000);
/** Commas count only between thousands, so that "2,5" is refused. */
const RUNS: NumberKind<number> = {
  ...COUNTS,
  read: (text) => COUNTS.read(text.replace(/(?<=\d),(?=\d{3}(?!\d))/g, '')),
  write: formatCount,
};

const useRunsPerDay = create(() => 1000);

interface AtScaleProps {
  contrast: Contrast | undefined;
  /** What longer runs would change. */
  outlook?: string;
}

/** What a contrast comes to in a month, in one sentence. */
export function AtScale({ contrast, outlook }: AtScaleProps): ReactNode {
  const runs = useRunsPerDay();
  const projection = contrast && project(contrast, runs);
  if (!projection) return null;
  const { subject, amount, against, isSaving, basis, warning } = projection;
  return (
    <section className="at-scale" aria-label="At scale">
      <p>
        At{' '}
        <NumberField
          aria-label="Runs a day"
          kind={RUNS}
          value={runs}
          onChange={(value) => useRunsPerDay.setState(value)}
          onFocus={({ target }) => target.select()}
        />{' '}
        {runs === 1 ? 'run' : 'runs'} a day, {subject} costs{' '}
        <strong className={isSaving ? 'saving' : undefined}>{amount}</strong>
        {against && ` ${against}`}.
      </p>
      <p className="hint">
        {warning && <strong>{warning}</strong>} {outlook && <em>{outlook}</em>} {basis}
      </p>
    </section>
  );
}

export function BudgetAtScale({ session, plans }: { session: SessionListing; plans: Plans }): ReactNode {
  const { preview, whatIf, conversation } = plans;
  const budget = whatIf ?? conversation.budget;
  const { diff } = budget;
  // Moving N leaves the baseline as it is.
  const all = useMemo(() => everyImage(preview, diff), [preview, diff]);
  const contrast = useMemo(() => contrastOfBudget(session, preview, plans, all), [session, plans, all]);
  // It simulates a far longer run, which must not slow a drag, a live run or a long session.
  const isStill = useIsAtRest(plans) && session.state !== 'running';
  const looksAhead = isStill && contrast?.baseline === all && plans.asSent.length <= SHORT_SESSION;
  const outlook = useMemo(
    () => (looksAhead ? describeLongerRuns(preview, budget) : undefined),
    [looksAhead, preview, budget],
  );
  return <AtScale contrast={contrast} outlook={outlook} />;
}
