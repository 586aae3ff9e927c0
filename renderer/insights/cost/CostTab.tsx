import { type ReactNode, useState } from 'react';
import type { SessionListing } from '#shared/app/contract';
import { showsForgetting } from '#shared/findings/symptoms';
import type { Budget } from '#shared/log/options';
import { isRange, withLeast } from '#shared/plan/least';
import { ceilingFor } from '../../context/budget/scale';
import type { Plans } from '../../context/usePlans';
import { PriceDialog } from '../../settings/PriceDialog';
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

function describeBasis({ fork }: SessionListing, { model, preview }: Plans, { pins }: Budget): string {
  if (model.plainTools) return `Simulated with no cache${preview.isReported ? '' : ', input only'}`;
  if (model.provider !== 'anthropic' && model.takesMarks) return 'Simulated at Anthropic’s list prices';
  // A pin that came late cost the run more than the curve shows.
  if (pins?.length) return 'If pinned from turn 1, simulated';
  return `${fork ? 'From turn 1' : 'Whole session'}, simulated`;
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
        note={describeBasis(session, plans, budget)}
        ceiling={ceilingFor(conversation.history.images.length)}
        onChoose={(keep, least = Infinity) => choose(withLeast({ ...budget, keep }, least))}
      />
      <div className="cost-advice">
        {advice && (
          <CostAdvice
            advice={advice}
            budget={budget}
            hasForgotten={showsForgetting(conversation)}
            batchesHelp={hump !== undefined && !budget.serverClearing}
            onBatch={(batch) => choose({ batch })}
          />
        )}
      </div>
    </div>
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
