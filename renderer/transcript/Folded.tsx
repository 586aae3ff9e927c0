import type { ReactNode } from 'react';

const SHORT_ENOUGH = 280;

/** Text that is there for the record. When it is long, one line of it shows until it is opened. */
export function Folded({ text }: { text: string }): ReactNode {
  if (text.length <= SHORT_ENOUGH) return <p className="prose">{text}</p>;
  return (
    <details className="folded">
      <summary className="truncated">{text.slice(0, SHORT_ENOUGH)}</summary>
      <p className="prose">{text}</p>
    </details>
  );
}
