import { memo, type ReactNode } from 'react';
import { totalInput } from '#shared/cost';
import type { Forecast } from '#shared/forecast';
import { formatCount } from '#shared/format';
import { formatSelection } from '#shared/selection';
import { type Warning, warningsFor } from '#shared/warnings';
import { selectTurn } from '../state/selection';
import { ImageStrip } from './ImageStrip';
import type { Plans } from './usePlans';

interface RowProps {
  session: string;
  plans: Plans;
  index: number;
  top: number;
  slots: number;
  selected: boolean;
}

export function rowId(turn: number): string {
  return `row-${turn}`;
}

function describe({ turn, sent, inputTokens, bytes }: Forecast, warnings: Warning[]): string {
  const name = turn.request ? `Turn ${turn.number}` : 'Next';
  const images = `sends ${formatSelection(sent) || 'none'} of ${turn.extent.images} images`;
  const flags = [...(turn.failure === undefined ? [] : ['failed']), ...warnings.map(({ label }) => label)];
  return [`${name}: ${images}`, `about ${inputTokens} tokens`, `${bytes} bytes`, ...flags].join('; ');
}

export const Row = memo(function Row({ session, plans, index, top, slots, selected }: RowProps): ReactNode {
  const plan = plans.shown[index];
  if (!plan) return null;
  const { number, request, reply, failure } = plan.turn;
  const warnings = warningsFor(plan, plans.model);
  const differsFromRecord = plan.inputTokens !== plans.asSent[index]?.inputTokens;
  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents: the list box takes the keys
    // biome-ignore lint/a11y/useFocusableInteractive: the list box keeps the focus, and names its active row
    <div
      id={rowId(number)}
      className={request ? 'row-columns row' : 'row-columns row next'}
      role="option"
      aria-label={describe(plan, warnings)}
      aria-selected={selected}
      aria-posinset={number}
      aria-setsize={plans.shown.length}
      style={{ top }}
      onClick={() => selectTurn(request ? number : null)}
    >
      <span className="row-turn">{request ? number : 'Next'}</span>
      <ImageStrip session={session} plans={plans} plan={plan} slots={slots} />
      <span className="row-flags">
        {failure !== undefined && (
          <span className="badge tone-error" title={failure}>
            No reply
          </span>
        )}
        {warnings.map(({ label, detail }) => (
          <span key={label} className="badge tone-warning" title={detail}>
            {label}
          </span>
        ))}
      </span>
      <span>{formatCount(plan.inputTokens)}</span>
      <span className={differsFromRecord ? 'row-usage superseded' : 'row-usage'}>
        {reply ? formatCount(totalInput(reply.usage)) : '–'}
      </span>
      <span>{formatCount(plan.bytes)}</span>
    </div>
  );
});
