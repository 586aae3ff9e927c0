import { type ReactNode, useState } from 'react';
import type { SessionListing } from '#shared/app/contract';
import type { Budget } from '#shared/log/options';
import { isRange, withLeast } from '#shared/plan/least';
import { ceilingFor } from '../../context/budget/scale';
import { PriceDialog } from '../../context/PriceDialog';
import type { Plans } from '../../context/usePlans';
import { chooseBudget } from '../../state/commands';
import { Empty, Failure, Loading } from '../../ui/PaneState';
import { CostAdvice } from './CostAdvice';
import { CostChart } from './CostChart';
import { useCosts } from './useCosts';

interface CostTabProps {
  session: SessionListing;
  plans: Plans;
}

export function CostTab({ session, plans }: CostTabProps): ReactNode {
  const { conversation, preview } = plans;
  const [unpriced] = preview.unpriced;
  if (conversation.turns.length === 0)
    return <Empty title="No costs yet">They appear after the first request.</Empty>;
  if (unpriced) return <NoPrice model={unpriced} />;
  return <PricedCosts key={session.id} session={session} plans={plans} />;
}

function PricedCosts({ session, plans }: CostTabProps): ReactNode {
  const { conversation, whatIf } = plans;
  const budget = whatIf ?? conversation.budget;
  const { curve, range, hump, advice, current, failed } = useCosts(plans, budget);
  const choose = (change: Partial<Budget>): void => chooseBudget(session, { ...budget, ...change });

  if (failed) return <Failure title="The costs could not be simulated">Reload to try again.</Failure>;
  if (!curve) return <Loading>Simulating the session at every N…</Loading>;
  return (
    <div className="cost">
      <CostChart
        curve={curve}
        range={range}
        current={current}
        hump={hump}
        isOnRange={isRange(budget)}
        note={
          plans.model.plainTools
            ? `Simulated with no cache${plans.preview.isReported ? '' : ', input only'}`
            : plans.model.provider === 'anthropic' || !plans.model.takesMarks
              ? `${session.fork ? 'With turns before the fork' : 'Whole session'}, simulated`
              : 'Simulated at Anthropic’s list prices'
        }
        ceiling={ceilingFor(conversation.history.images.length)}
        onChoose={(keep, least = Infinity) => choose(withLeast({ ...budget, keep }, least))}
      />
      <TradeOff batchesHelp={hump !== undefined && !budget.serverClearing} />
      {advice && <CostAdvice advice={advice} budget={budget} onBatch={(batch) => choose({ batch })} />}
    </div>
  );
}

/** What the chart cannot show: cost alone would argue for All, or for N = 1. */
function TradeOff({ batchesHelp }: { batchesHelp: boolean }): ReactNode {
  return (
    <ul className="cost-trade-off" aria-label="Choosing N">
      <li>
        <strong>Small N:</strong> lighter, within API limits, cheap long runs.
      </li>
      <li>
        <strong>Too small:</strong> the model forgets screens it needs.
      </li>
      {batchesHelp && (
        <li>
          <strong>Batches:</strong> elide several at once, so the cache lasts.
        </li>
      )}
    </ul>
  );
}

function NoPrice({ model }: { model: string }): ReactNode {
  const [entering, setEntering] = useState(false);
  return (
    <>
      <Empty
        title={`No price is known for ${model}`}
        action={{ label: 'Enter one to compare costs', run: () => setEntering(true) }}
      />
      {entering && <PriceDialog model={model} onClose={() => setEntering(false)} />}
    </>
  );
}
