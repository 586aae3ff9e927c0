import '../context/context.css';
import type { ReactNode } from 'react';
import type { SessionListing } from '#shared/app/contract';
import { countOf } from '#shared/budget/selection';
import type { Forecast } from '#shared/forecast/forecast';
import { formatCount, plural } from '#shared/format';
import { sameBudget } from '#shared/log/options';
import { imageCount } from '#shared/log/transcript';
import { reachingModel } from '#shared/plan/weights';
import { BudgetControl } from '../context/budget/BudgetControl';
import { isInferred } from '../context/evidence';
import { Totals } from '../context/Totals';
import type { Plans } from '../context/usePlans';
import { setMode, usePreview } from '../state/preview';
import { useSelection } from '../state/selection';
import { Segments } from '../ui/forms/fields';

function describeImages(plan: Forecast | undefined): string {
  if (!plan || imageCount(plan.turn) === 0) return 'no images';
  const seen = `${formatCount(countOf(reachingModel(plan)))} of ${plural(imageCount(plan.turn), 'image')}`;
  return plan.limitedBy ? `${seen} (API limit)` : seen;
}

function headingOf(plan: Forecast | undefined, { whatIf, conversation }: Plans): string {
  const isNext = plan && !plan.turn.request;
  if (isNext && sameBudget(plan.budget, conversation.budget)) return 'Next it sees';
  if (whatIf) return 'It would see';
  if (plan?.turn.failure !== undefined) return 'Not answered:';
  return plan && isInferred(plan.turn) ? 'It may have seen' : 'It sees';
}

/** The slider, how many images it lets through, and what they weigh. */
export function ModelView({ session, plans }: { session: SessionListing; plans: Plans }): ReactNode {
  const mode = usePreview((preview) => preview.mode);
  const plan = plans.shown[(useSelection((selection) => selection.turn) ?? plans.shown.length) - 1];
  const asSent = plan && isInferred(plan.turn) ? 'Inferred' : 'As sent';
  const isUnsent = Boolean(session.replay || session.awaitsTask || plan?.turn.request?.byHand);
  const modes = [
    ['as-sent', isUnsent ? 'As planned' : asSent],
    ['what-if', 'What if'],
  ] as const;
  return (
    <section className="model-view" aria-label="What the model sees">
      <BudgetControl session={session} />
      <div className="model-view-heading">
        <h2>
          {isUnsent ? 'It would see' : headingOf(plan, plans)} {describeImages(plan)}
        </h2>
        <Segments label="What the images and figures show" choices={modes} value={mode} onChange={setMode} />
      </div>
      <Totals session={session} plans={plans} />
    </section>
  );
}
