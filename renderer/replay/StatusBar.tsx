import './replay.css';
import type { ReactNode } from 'react';

interface StatusBarProps {
  label: string;
  tone: string;
  headline: string;
  words: ReactNode;
  /** Its progress and buttons. */
  children?: ReactNode;
}

/** How a replay or a fork holds up against its recording, under the header. */
export function StatusBar({ label, tone, headline, words, children }: StatusBarProps): ReactNode {
  return (
    <section className={`status-bar tone-${tone}`} aria-label={label}>
      <h2>
        <strong>{headline}</strong> {words}
      </h2>
      {children}
    </section>
  );
}
