import type { ReactNode } from 'react';
import { useLog } from '../state/log';

export function Preparing(): ReactNode {
  const build = useLog(({ activity }) => (activity?.kind === 'building' ? activity : undefined));
  if (!build) return <p className="empty pulsing">Starting the desktop…</p>;
  return (
    <div className="build">
      <h2>Building the desktop’s image</h2>
      <p className="hint">
        Step {build.step} of {build.steps}. This happens once, and takes a few minutes.
      </p>
      <progress aria-label="Build progress" value={build.step} max={build.steps} />
      <code className="truncated">{build.line}</code>
    </div>
  );
}
