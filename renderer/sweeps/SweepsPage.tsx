import './sweeps.css';
import type { ReactNode } from 'react';
import { Loading } from '../ui/PaneState';
import { Problem } from '../ui/Problem';
import { NoSweeps } from './NoSweeps';
import { SweepCard } from './SweepCard';
import { useSweeps } from './useSweeps';

export function SweepsPage(): ReactNode {
  const shelf = useSweeps();
  return (
    <div className="sweeps">
      <header>
        <h1>Sweeps</h1>
        <p className="hint">The same tasks at several N, to find the smallest that still works.</p>
      </header>
      {!shelf && <Loading>Looking for sweeps…</Loading>}
      {shelf?.problems.map((problem) => (
        <Problem key={problem} text={problem} />
      ))}
      {shelf?.sweeps.map((sweep) => (
        <SweepCard key={sweep.id} sweep={sweep} />
      ))}
      {shelf?.sweeps.length === 0 && <NoSweeps />}
    </div>
  );
}
