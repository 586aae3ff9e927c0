import './header.css';
import type { ReactNode } from 'react';
import type { SessionListing } from '#shared/contract';
import type { Outcome } from '#shared/events';
import { formatSize } from '#shared/geometry';
import { IDLE_MINUTES } from '#shared/settings';
import { statusOf } from '../sessions/status';
import { useApp } from '../state/app';
import { report, service } from '../state/link';
import { useLog } from '../state/log';
import { selectTurn } from '../state/selection';
import { useNow } from '../ui/useNow';

/** The model had more to do. After any other outcome it takes a message to go on. */
const RESUMABLE: (Outcome | undefined)[] = ['stopped', 'limit', 'failed', 'interrupted'];

export function Header({ session }: { session: SessionListing }): ReactNode {
  const { task, model, sandbox, scripted, state, readOnly } = session;
  // Without a link, a session that was live may be in any state, and no button would reach it.
  const lost = useApp((app) => app.link === 'lost');
  const { label, tone } =
    lost && state !== 'closed' ? { label: 'Out of reach', tone: 'warning' } : statusOf(session);
  return (
    <header className="header">
      <div className="header-title">
        <h1 className="truncated" title={task}>
          {task}
        </h1>
        <p className="hint truncated">
          {model} · {formatSize(sandbox.size)} · network {sandbox.network ? 'on' : 'off'}
          {state === 'idle' && !session.takenOver && <IdleTime />}
        </p>
      </div>
      {scripted && <span className="badge tone-warning">Scripted model · simulated usage</span>}
      <span className={`badge tone-${tone}`} role="status">
        {label}
      </span>
      {!readOnly && !lost && <Actions session={session} />}
    </header>
  );
}

type Order = 'stop' | 'resume' | 'close' | 'takeOver' | 'handBack';

function give(order: Order, session: string): void {
  if (order === 'takeOver') selectTurn(null);
  report(service.call(order, { session }));
}

function Actions({
  session: { id, state, outcome, hasDesktop, takenOver },
}: {
  session: SessionListing;
}): ReactNode {
  const action = (label: string, method: Order): ReactNode => (
    <button
      type="button"
      className={method === 'handBack' ? 'button primary' : 'button'}
      // The button changes its meaning at once, so the second half of a double click must not count.
      onClick={({ detail }) => detail < 2 && give(method, id)}
    >
      {label}
    </button>
  );
  if (takenOver) return action('Hand back', 'handBack');
  return (
    <>
      {state === 'running' && action('Stop', 'stop')}
      {state === 'idle' && action('Close desktop', 'close')}
      {RESUMABLE.includes(outcome) && action('Continue', 'resume')}
      {hasDesktop && action('Take over', 'takeOver')}
    </>
  );
}

function IdleTime(): ReactNode {
  const now = useNow();
  const idleSince = useLog((log) => log.idleSince) ?? now;
  const minutesIdle = Math.max(0, Math.floor((now - idleSince) / 60_000));
  return ` · desktop closes in ${Math.max(1, IDLE_MINUTES - minutesIdle)} min`;
}
