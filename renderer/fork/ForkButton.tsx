import './fork.css';
import type { ReactNode } from 'react';
import { isExport } from '../host';
import { useApp } from '../state/app';
import { usePreview } from '../state/preview';
import { isForkable, openFork } from './open';

/** Opens the dialog on the what-if that is being previewed, if one is. */
export function ForkButton({ session, turn }: { session: string; turn: number }): ReactNode {
  const canFork = useApp((app) => app.sessions.some((listed) => listed.id === session && isForkable(listed)));
  if (isExport || !canFork) return null;
  const open = (): void => {
    const { mode, draft } = usePreview.getState();
    openFork({ session, turn, budget: mode === 'what-if' ? draft : undefined });
  };
  return (
    <button
      type="button"
      className="link fork-here"
      aria-label={`Fork from turn ${turn}`}
      title="Go on from just before this turn, as a new session"
      onClick={open}
    >
      Fork…
    </button>
  );
}
