import type { ReactNode } from 'react';
import { formatSum } from '#shared/format';
import type { Keep } from '#shared/log/options';
import type { Advice } from './advice';

function explainTens(keep: Keep): string {
  if (keep === 'all' || keep === 0) return 'Anthropic’s 2024 demo. It needs an N of 1 or more.';
  return `Anthropic’s 2024 demo. At N = ${keep} it lets ${keep + 9} pile up, then goes back to ${keep}.`;
}

export function Baselines({ advice: { baselines, budget } }: { advice: Advice }): ReactNode {
  return (
    <div className="baselines">
      <h3>What other agents would pay</h3>
      <dl>
        <Baseline name="Never elide" cost={baselines.everyImage} detail="N = All: the dashed line." />
        <Baseline
          name="Elide 10 at a time"
          cost={baselines.roundedToTens}
          detail={explainTens(budget.keep)}
        />
        <Baseline
          name="Elide 40 at a time"
          cost={baselines.pruneEvery40}
          detail="Anthropic’s best-practices sample. It lets 42 pile up, then goes back to 3."
        />
      </dl>
    </div>
  );
}

interface BaselineProps {
  name: string;
  cost: number | undefined;
  detail: string;
}

function Baseline({ name, cost, detail }: BaselineProps): ReactNode {
  return (
    <div>
      <dt>{name}</dt>
      <dd>{cost === undefined ? '–' : formatSum(cost)}</dd>
      <dd className="baseline-detail">{detail}</dd>
    </div>
  );
}
