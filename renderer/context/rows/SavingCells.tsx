import type { ReactNode } from 'react';
import type { Figures, TurnSaving } from '#shared/forecast/savings';
import { formatBytes, formatCount, formatDollars, plural } from '#shared/format';
import { savedAmount } from '../saved';

// The two columns that a row gains once the proxy has applied a budget.

function describe({ images, bytes, tokens, cost }: Figures): string {
  return [
    plural(images, 'image'),
    formatBytes(bytes),
    tokens !== null && `about ${formatCount(tokens)} tokens`,
    cost !== null && `about ${formatDollars(cost)}`,
  ]
    .filter(Boolean)
    .join(', ');
}

export function describeAsked({ asked }: TurnSaving): string {
  return `the agent asked to send ${describe(asked)}`;
}

export function AskedCell({ saving }: { saving: TurnSaving }): ReactNode {
  return (
    <span className="cell cell-asked" title={`The agent asked to send ${describe(saving.asked)}.`}>
      {plural(saving.asked.images, 'image')}
    </span>
  );
}

function signed(figures: Figures): string {
  const saved = savedAmount(figures);
  return saved ? (saved.isLoss ? '−' : '') + saved.amount.replace(' tokens', '') : '–';
}

export function describeSaving({ asked, soFar }: TurnSaving): string {
  return `${formatBytes(asked.bytes)} asked · ${signed(soFar)} saved so far`;
}

/** Blank beside a what-if, whose figures it does not belong to. */
export function SavedCell({ saving }: { saving?: TurnSaving }): ReactNode {
  return <span className="cell cell-saved">{saving && signed(saving.saved)}</span>;
}
