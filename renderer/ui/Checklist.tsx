import './checklist.css';
import type { ReactNode } from 'react';
import { type CheckResult, describeReport, type ImageReport } from '#shared/desktop/image-check';

/** Beside a failure the passes are folded, so that what needs fixing stays in sight. */
export function Checklist({ report }: { report: ImageReport }): ReactNode {
  const failures = report.checks.filter(({ passed }) => !passed);
  const passes = report.checks.filter(({ passed }) => passed);
  return (
    <section className="checklist" aria-label="Image check">
      <h3 className={report.passed ? 'tone-good' : 'tone-error'}>{describeReport(report)}</h3>
      <Results results={report.passed ? passes : failures} />
      {!report.passed && passes.length > 0 && (
        <details>
          <summary className="hint">{passes.length} passed</summary>
          <Results results={passes} />
        </details>
      )}
    </section>
  );
}

function Results({ results }: { results: CheckResult[] }): ReactNode {
  return (
    <ul>
      {results.map(({ tag, passed, message }) => (
        <li key={tag} className={passed ? 'tone-good' : 'tone-error'}>
          <span role="img" aria-label={passed ? 'Passed' : 'Failed'}>
            {passed ? '✓' : '✕'}
          </span>
          {message}
        </li>
      ))}
    </ul>
  );
}
