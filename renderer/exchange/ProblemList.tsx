import type { ReactNode } from 'react';

export function ProblemList({ label, problems }: { label: string; problems: string[] }): ReactNode {
  if (problems.length === 0) return null;
  return (
    <ul className="note tone-warning problem-list" aria-label={label}>
      {problems.map((problem, index) => (
        <li key={index}>{problem}</li>
      ))}
    </ul>
  );
}
