import type { ReactNode } from 'react';
import { type Advice, describeAdvice, moreCostsLess } from '#shared/forecast/cost-advice';
import { NEGLIGIBLE } from '#shared/forecast/cost-curve';
import { formatDollars } from '#shared/format';
import { type Budget, sameOption } from '#shared/log/options';
import { formatRange } from '#shared/plan/least';
import { Baselines } from './Baselines';

interface CostAdviceProps {
  advice: Advice;
  budget: Budget;
  onBatch(batch: number): void;
}

const OPTIONS_THAT_COST = ['keep', 'batch', 'diff', 'serverClearing', 'pins'] as const;

export function CostAdvice({ advice, budget, onBatch }: CostAdviceProps): ReactNode {
  const stale = OPTIONS_THAT_COST.some((option) => !sameOption(advice.budget[option], budget[option]));
  return (
    <div className="cost-advice" aria-busy={stale}>
      <p className={moreCostsLess(advice) ? 'cost-verdict warning' : 'cost-verdict'}>
        {describeAdvice(advice)} <CheapestBatch advice={advice} disabled={stale} onBatch={onBatch} />
      </p>
      <Baselines advice={advice} />
    </div>
  );
}

interface CheapestBatchProps extends Omit<CostAdviceProps, 'budget'> {
  disabled: boolean;
}

function CheapestBatch({
  advice: { cheapest, cost, budget },
  disabled,
  onBatch,
}: CheapestBatchProps): ReactNode {
  if (!cheapest || budget.keep === 1) return null;
  if (cheapest.cost > cost - NEGLIGIBLE) return <span className="hint">No other batch size is cheaper.</span>;
  return (
    <button type="button" className="link" disabled={disabled} onClick={() => onBatch(cheapest.batch)}>
      Send {formatRange({ ...budget, batch: cheapest.batch })}: {formatDollars(cheapest.cost)}
    </button>
  );
}
