import './checklist.css';
import type { ReactNode } from 'react';
import { type ImageReport, summarizeReport } from '#shared/image-check';

/** Failures come first, since they are what needs reading. */
export function Checklist({ report }: { report: ImageReport }): ReactNode {
  const checks = report.checks.toSorted((a, b) => Number(a.passed) - Number(b.passed));
  return (
    <section className="checklist" aria-label="Image check">
      <h3 className={report.passed ? 'tone-good' : 'tone-error'}>{summarizeReport(report)}</h3>
      <ul>
        {checks.map(({ tag, passed, message }) => (
          <li key={tag} className={passed ? 'tone-good' : 'tone-error'}>
            <span role="img" aria-label={passed ? 'Passed' : 'Failed'}>
              {passed ? '✓' : '✕'}
            </span>
            {message}
          </li>
        ))}
      </ul>
    </section>
  );
}
