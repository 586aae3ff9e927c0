import './context.css';
import { type ReactNode, useDeferredValue, useMemo } from 'react';
import type { SessionListing } from '#shared/app/contract';
import { unknownsOf } from '#shared/findings/unknowns';
import { savingsOf } from '#shared/forecast/savings';
import type { Budget } from '#shared/log/options';
import { describeOptions } from '#shared/plan/budget-words';
import { Insights } from '../insights/Insights';
import { Splitter } from '../layout/Splitter';
import { ProviderLine } from '../settings/ProviderLine';
import { isLive } from '../state/commands';
import { useAtRest } from '../ui/hooks';
import { BargainOffer } from './budget/BargainOffer';
import { BudgetControl } from './budget/BudgetControl';
import { Rows } from './rows/Rows';
import { Totals } from './Totals';
import { TurnImages } from './turn-images/TurnImages';
import { type Plans, usePlans } from './usePlans';

export function ContextPanel({ session }: { session: SessionListing }): ReactNode {
  const plans = usePlans(isLive(session));
  const unhurried = useDeferredValue(plans);
  const savings = useMemo(() => savingsOf(plans.preview), [plans.preview]);
  // The usual limits are left to the options' sheet, since the rows need the room.
  const hasOwnLimits = plans.model.provider !== 'anthropic';
  // The rows come first, since a tab may start heavy work of its own.
  const isSettled = useAtRest(true, false);
  return (
    <section className={plans.whatIf ? 'context what-if' : 'context'} aria-label="Context">
      <div className="context-controls">
        <BudgetControl session={session} />
        <div className="context-figures">
          <Totals session={session} plans={plans} savings={savings} />
          <div className="context-remarks">
            <BargainOffer key={session.id} session={session} plans={plans} />
            <Unknowns plans={plans} />
          </div>
        </div>
        <OptionsInUse budget={plans.whatIf ?? plans.conversation.budget} />
        {hasOwnLimits && <ProviderLine />}
      </div>
      <TurnImages session={session} plans={plans} />
      <Rows session={session} plans={plans} savings={savings} />
      <Splitter pane="insights" />
      {isSettled ? <Insights session={session} plans={unhurried} /> : <div className="insights" />}
    </section>
  );
}

function Unknowns({ plans: { model, conversation, asSent } }: { plans: Plans }): ReactNode {
  // The turns grow in place. `asSent` is new when they do, and not when the slider moves.
  const unknowns = useMemo(() => unknownsOf({ model, conversation }), [model, conversation, asSent]);
  if (unknowns.length === 0) return null;
  return (
    <p className="hint truncated" title={unknowns.map(({ sentence }) => sentence).join('\n')}>
      Not known: {unknowns.map(({ name }) => name).join(', ')}.
    </p>
  );
}

function OptionsInUse({ budget }: { budget: Budget }): ReactNode {
  // The slider shows the batch, except at All, and the pins have a list of their own.
  const batch = budget.keep === 'all' ? budget.batch : 1;
  const sentences = describeOptions({ ...budget, batch, pins: undefined });
  if (budget.format === 'jpeg') sentences.push(`New screenshots are JPEG at quality ${budget.quality}.`);
  if (sentences.length === 0) return null;
  return (
    <p className="options-in-use hint truncated" title={sentences.join(' ')}>
      <strong>Options</strong> {sentences.join(' ')}
    </p>
  );
}
