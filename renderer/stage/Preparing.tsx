import type { ReactNode } from 'react';
import { useLog } from '../state/log';

export function Preparing(): ReactNode {
  const build = useLog(({ activity }) => (activity?.kind === 'building' ? activity : undefined));
  const checking = useLog(({ activity }) => activity?.kind === 'checking');
  if (checking) return <p className="empty pulsing">Checking the image…</p>;
  if (!build) return <p className="empty pulsing">Starting the desktop…</p>;
  // The engine names no step until it has read the Dockerfile.
  const counted = build.steps > 0;
  return (
    <div className="build">
      <h2>Building the desktop’s image</h2>
      <p className="hint">
        {counted && `Step ${build.step} of ${build.steps}. `}This happens once, and takes a few minutes.
      </p>
      <progress aria-label="Build progress" value={counted ? build.step : undefined} max={build.steps} />
      <code className="truncated">{build.line}</code>
    </div>
  );
}
