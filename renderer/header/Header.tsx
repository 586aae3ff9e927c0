import './header.css';
import type { ReactNode } from 'react';
import type { SessionListing } from '#shared/contract';
import type { Outcome } from '#shared/events';
import { formatSize } from '#shared/geometry';
import { IDLE_MINUTES } from '#shared/settings';
import { statusOf } from '../sessions/status';
import { report, service } from '../state/link';
import { useLog } from '../state/log';
import { useNow } from '../ui/useNow';

/** The model had more to do. After any other outcome it takes a message to go on. */
const RESUMABLE: (Outcome | undefined)[] = ['stopped', 'limit', 'failed', 'interrupted'];

export function Header({ session }: { session: SessionListing }): ReactNode {
  const { task, model, sandbox, scripted, state, readOnly } = session;
  const { label, tone } = statusOf(session);
  return (
    <header className="header">
      <div className="header-title">
        <h1 className="truncated" title={task}>
          {task}
        </h1>
        <p className="hint truncated">
          {model} · {formatSize(sandbox.size)} · network {sandbox.network ? 'on' : 'off'}
          {state === 'idle' && <IdleTime />}
        </p>
      </div>
      {scripted && <span className="badge tone-warning">Scripted model · simulated usage</span>}
      <span className={`badge tone-${tone}`} role="status">
        {label}
      </span>
      {!readOnly && <Actions session={session} />}
    </header>
  );
}

function Actions({ session: { id, state, outcome } }: { session: SessionListing }): ReactNode {
  const action = (label: string, method: 'stop' | 'resume' | 'close'): ReactNode => (
    <button type="button" className="button" onClick={() => report(service.call(method, { session: id }))}>
      {label}
    </button>
  );
  if (state === 'running') return action('Stop', 'stop');
  return (
    <>
      {state === 'idle' && action('Close desktop', 'close')}
      {RESUMABLE.includes(outcome) && action('Continue', 'resume')}
    </>
  );
}

function IdleTime(): ReactNode {
  const now = useNow();
  const idleSince = useLog((log) => log.lastRunEndedAt) ?? now;
  const minutesIdle = Math.max(0, Math.floor((now - idleSince) / 60_000));
  return ` · desktop closes in ${Math.max(1, IDLE_MINUTES - minutesIdle)} min`;
}
