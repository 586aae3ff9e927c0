import type { ReactNode } from 'react';
import { NEGLIGIBLE } from '#shared/forecast/cost-curve';
import { formatSum } from '#shared/format';
import { type Budget, sameOption } from '#shared/log/options';
import { formatRange } from '#shared/plan/least';
import { type Advice, describeAdvice, summariseAdvice } from './advice';
import { Baselines } from './Baselines';

interface CostAdviceProps {
  advice: Advice;
  budget: Budget;
  /** Whether the run shows forgetting. Nothing then argues for fewer images. */
  hasForgotten: boolean;
  batchesHelp: boolean;
  onBatch(batch: number): void;
}

const OPTIONS_THAT_COST = ['keep', 'batch', 'diff', 'serverClearing', 'pins'] as const;

/** One line, which opens on the rest. */
export function CostAdvice({
  advice,
  budget,
  hasForgotten,
  batchesHelp,
  onBatch,
}: CostAdviceProps): ReactNode {
  const stale = OPTIONS_THAT_COST.some((option) => !sameOption(advice.budget[option], budget[option]));
  return (
    <details
      aria-busy={stale}
      onToggle={({ currentTarget }) => currentTarget.scrollIntoView({ block: 'nearest' })}
    >
      <summary>
        <span className={hasForgotten ? 'cost-verdict warning' : 'cost-verdict'}>
          {hasForgotten ? 'This run shows forgetting: a low N is a risk.' : summariseAdvice(advice)}
        </span>
        <span className="details-toggle">More</span>
      </summary>
      <p>
        {describeAdvice(advice)}{' '}
        {!hasForgotten && <CheapestBatch advice={advice} disabled={stale} onBatch={onBatch} />}
      </p>
      <TradeOff batchesHelp={batchesHelp} />
      <Baselines advice={advice} />
    </details>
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

interface CheapestBatchProps extends Pick<CostAdviceProps, 'advice' | 'onBatch'> {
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
      Send {formatRange({ ...budget, batch: cheapest.batch })}: {formatSum(cheapest.cost)}
    </button>
  );
}
