import type { ReactNode } from 'react';
import { type Budget, resultsKept } from '#shared/budget';

export function Legend({ budget }: { budget: Budget }): ReactNode {
  return (
    <span className="legend">
      <span className="key sent">Sent</span>
      {budget.diff && <span className="key sent diff">Diff</span>}
      {resultsKept(budget) ? (
        <span className="key cleared">Cleared</span>
      ) : (
        <>
          <span className="key elided">Elided</span>
          <span className="key unseen">Never seen</span>
        </>
      )}
    </span>
  );
}
