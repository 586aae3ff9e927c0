import './sidebar.css';
import type { ReactNode } from 'react';
import { SAMPLE_SESSION, type SessionListing } from '#shared/contract';
import { formatDollars, plural } from '#shared/format';
import { showNewSession, showSettings, useApp } from '../state/app';
import { openSession } from '../state/link';
import { useLog } from '../state/log';
import { statusOf } from './status';

const GROUPS = ['Running', 'Desktop open', 'Earlier', 'Sample'] as const;

function groupOf({ id, state }: SessionListing): (typeof GROUPS)[number] {
  if (id === SAMPLE_SESSION) return 'Sample';
  if (state === 'running') return 'Running';
  return state === 'idle' ? 'Desktop open' : 'Earlier';
}

export function Sidebar(): ReactNode {
  const sessions = useApp((app) => app.sessions).toSorted((a, b) => b.createdAt - a.createdAt);
  return (
    <aside className="sidebar">
      <button type="button" className="button primary" onClick={showNewSession}>
        New session
      </button>
      <nav aria-label="Sessions">
        {GROUPS.map((group) => (
          <Group
            key={group}
            title={group}
            sessions={sessions.filter((session) => groupOf(session) === group)}
          />
        ))}
      </nav>
      <button type="button" className="sidebar-item" onClick={showSettings}>
        Settings
      </button>
    </aside>
  );
}

function Group({ title, sessions }: { title: string; sessions: SessionListing[] }): ReactNode {
  if (sessions.length === 0) return null;
  return (
    <section>
      <h2>{title}</h2>
      {sessions.map((session) => (
        <Item key={session.id} session={session} />
      ))}
    </section>
  );
}

function summarise(session: SessionListing): string {
  const { state, turns, cost, scripted } = session;
  if (scripted) return 'Scripted · simulated usage';
  if (state !== 'running') return `${statusOf(session).label} · ${plural(turns, 'turn')}`;
  if (turns === 0) return 'Starting';
  return cost === null ? `Turn ${turns}` : `Turn ${turns} · ${formatDollars(cost)}`;
}

function Item({ session }: { session: SessionListing }): ReactNode {
  const watched = useLog((log) => log.session === session.id);
  const shown = useApp((app) => app.page === 'session');
  const { tone } = statusOf(session);
  return (
    <button
      type="button"
      className="sidebar-item"
      aria-current={watched && shown}
      onClick={() => openSession(session.id)}
    >
      <span className="sidebar-task">{session.task}</span>
      <span className="sidebar-status hint">
        {tone !== 'neutral' && <span className={`dot tone-${tone}`} />}
        <span className="truncated">{summarise(session)}</span>
      </span>
    </button>
  );
}
