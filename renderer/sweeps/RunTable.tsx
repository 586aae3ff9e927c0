import type { ReactNode } from 'react';
import { formatDollars } from '#shared/format';
import { orDash } from '#shared/sweeps/scores';
import { describeTrial, resultOf, type SweepRun } from '#shared/sweeps/sweep';
import { formatVariant } from '#shared/sweeps/variants';
import { openComparison } from '../compare/open';
import { useApp } from '../state/app';
import { openSession } from '../state/link';

const TONES: Record<SweepRun['result'], string> = {
  success: 'good',
  failure: 'error',
  error: 'warning',
  stopped: 'neutral',
};

/** The runs of the same task that passed, those with the nearest N first. */
function passingBeside(run: SweepRun, runs: SweepRun[]): SweepRun[] {
  const size = ({ keep }: SweepRun): number => (keep === 'all' ? Number.MAX_SAFE_INTEGER : keep);
  const distance = (other: SweepRun): number => Math.abs(size(other) - size(run));
  return runs
    .filter(({ task, result }) => task === run.task && result === 'success')
    .sort((a, b) => distance(a) - distance(b));
}

function RunRow({ run, runs, listed }: { run: SweepRun; runs: SweepRun[]; listed: Set<string> }): ReactNode {
  const stored = ({ session }: SweepRun): string | undefined =>
    session && listed.has(session) ? session : undefined;
  const session = stored(run);
  const passing =
    run.result === 'failure' ? passingBeside(run, runs).flatMap((each) => stored(each) ?? []) : [];
  return (
    <tr>
      <td>
        {session ? (
          <button type="button" className="link" onClick={() => openSession(session)}>
            {run.task}
          </button>
        ) : (
          run.task
        )}
      </td>
      <td>{formatVariant(run)}</td>
      <td>{run.repeat}</td>
      <td>{run.turns}</td>
      <td>{orDash(run.cost, formatDollars)}</td>
      <td className="sweep-result">
        <span className={`badge tone-${TONES[run.result]}`}>{resultOf(run)}</span>{' '}
        <span className="hint">{run.reason}</span>{' '}
        {session && passing.length > 0 && (
          <button type="button" className="link" onClick={() => openComparison(session, passing)}>
            Compare with a passing run
          </button>
        )}
      </td>
    </tr>
  );
}

export function RunTable({ runs }: { runs: SweepRun[] }): ReactNode {
  // As one string, so that the turns of running sessions do not draw the table again.
  const ids = useApp((app) => app.sessions.map(({ id }) => id).join());
  const listed = new Set(ids.split(','));
  return (
    <table aria-label="Runs">
      <thead>
        <tr>
          {['Task', 'N', 'Run', 'Turns', 'Cost'].map((title) => (
            <th key={title}>{title}</th>
          ))}
          <th className="sweep-result">Result</th>
        </tr>
      </thead>
      <tbody>
        {runs.map((run) => (
          <RunRow key={describeTrial(run)} run={run} runs={runs} listed={listed} />
        ))}
      </tbody>
    </table>
  );
}
