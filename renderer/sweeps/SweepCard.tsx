import { memo, type ReactNode, useState } from 'react';
import { formatDollars, plural } from '#shared/format';
import { conclusionOf, SHARED_CACHE } from '#shared/sweeps/conclusion';
import { SCORE_COLUMNS, scoresOf } from '#shared/sweeps/scores';
import {
  describeSpent,
  isComplete,
  plannedRuns,
  type SweepListing,
  totalSpending,
} from '#shared/sweeps/sweep';
import { formatVariant } from '#shared/sweeps/variants';
import { RunTable } from './RunTable';
import { SweepChart } from './SweepChart';
import { SweepProgress } from './SweepProgress';

const when = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

function factsOf(sweep: SweepListing): string {
  const cost = describeSpent(sweep);
  const whole = sweep.cap === undefined ? 'in all' : `of a ${formatDollars(sweep.cap)} cap`;
  const spent = cost ? `${cost} ${whole}` : 'no known price';
  return [plural(sweep.tasks.length, 'task'), sweep.model, spent, when.format(sweep.createdAt)].join(' · ');
}

function retriesOf({ retried }: SweepListing): string[] {
  if (!retried) return [];
  const { cost } = totalSpending(retried);
  const spent = cost === null ? '' : `, at a cost of ${formatDollars(cost)}`;
  return [`Not in the results: ${plural(retried.length, 'unfinished attempt')}${spent}.`];
}

export const SweepCard = memo(function SweepCard({
  sweep,
  onChange,
}: {
  sweep: SweepListing;
  onChange(): void;
}): ReactNode {
  const [showsRuns, setShowsRuns] = useState(false);
  const scores = scoresOf(sweep);
  const { headline, caveats, smallestKeep, smallerFailed } = conclusionOf(sweep);
  const smallest = smallerFailed ? smallestKeep : null;
  return (
    <section className="sweep" aria-label={sweep.file}>
      <header>
        <h2 className="truncated">{sweep.file}</h2>
        {sweep.running && <span className="badge tone-accent pulsing">Running</span>}
        {!sweep.running && !isComplete(sweep) && <span className="badge tone-warning">Stopped</span>}
        <span className="hint">{factsOf(sweep)}</span>
      </header>
      <SweepProgress sweep={sweep} onChange={onChange} />
      <div className="sweep-conclusion">
        <p>{headline}</p>
        <ul className="hint">
          {[...caveats, ...(sweep.leftOut ?? []), ...retriesOf(sweep)].map((caveat) => (
            <li key={caveat}>{caveat}</li>
          ))}
        </ul>
      </div>
      <SweepChart scores={scores} />
      <table aria-label="Results by N">
        <caption className="hint">
          Turns, tokens and cost are means for one run. Errors and void runs do not count. {SHARED_CACHE}
        </caption>
        <thead>
          <tr>
            {SCORE_COLUMNS.map(({ title }) => (
              <th key={title}>{title}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {scores.map((score) => (
            <tr
              key={formatVariant(score)}
              className={score.keep === smallest && score.works ? 'smallest' : undefined}
            >
              {SCORE_COLUMNS.map(({ title, cell }) => (
                <td key={title}>{cell(score)}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      <details onToggle={({ currentTarget }) => setShowsRuns(currentTarget.open)}>
        <summary>{`${sweep.runs.length} of ${plural(plannedRuns(sweep), 'run')}`}</summary>
        {showsRuns && <RunTable runs={sweep.runs} />}
      </details>
    </section>
  );
});
