import { type ReactNode, useState } from 'react';

interface FoldProps {
  title: string;
  /** What is set inside, so that nothing takes effect unseen. */
  chosen?: string[];
  startsOpen?: boolean;
  children: ReactNode;
}

/** The fields of a form that few people change. */
export function Fold({ title, chosen = [], startsOpen = false, children }: FoldProps): ReactNode {
  const [open] = useState(startsOpen);
  return (
    <details
      className="form-fold"
      open={open}
      // A browser cannot point at a field that is folded away.
      onInvalid={({ currentTarget }) => currentTarget.toggleAttribute('open', true)}
    >
      <summary>
        <span>{title}</span>
        {chosen.length > 0 && <span className="hint"> · {chosen.join(', ')}</span>}
      </summary>
      <div className="form">{children}</div>
    </details>
  );
}
