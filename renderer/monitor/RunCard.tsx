import type { ReactNode } from 'react';
import type { SessionListing } from '#shared/app/contract';
import { formatSum } from '#shared/format';
import { useStatus } from '../sessions/status';
import { useApp } from '../state/app';
import { openSession } from '../state/link';
import { Screenshot, shapeOf } from '../ui/Screenshot';

export function RunCard({ session }: { session: SessionListing }): ReactNode {
  const { id, title, turns, cost, model, screenshot, sandbox } = session;
  const parent = useApp((app) => app.sessions.find((listed) => listed.id === session.parent)?.title);
  const { label, tone } = useStatus(session);
  return (
    <button type="button" className="run-card" onClick={() => openSession(id)}>
      {screenshot ? (
        <Screenshot
          session={id}
          image={{ id: screenshot, ...sandbox.size }}
          variant="thumbnail"
          label="The latest screenshot"
          loading="lazy"
          marks={[]}
        />
      ) : (
        <span className="screenshot" style={shapeOf(sandbox.size)}>
          <span className="run-blank hint">No screenshot yet</span>
        </span>
      )}
      <strong className="truncated">{title}</strong>
      <span className="hint truncated">{parent ? `Child agent of ${parent}` : model}</span>
      <span className="run-figures">
        <span className={`badge tone-${tone}`}>{label}</span>
        <span>{turns === 0 ? 'Starting' : `Turn ${turns}`}</span>
        {cost !== null && <span>{formatSum(cost)}</span>}
      </span>
    </button>
  );
}
