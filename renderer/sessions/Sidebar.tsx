import { isSample } from '#shared/log/samples';
import { startTour } from '../tour/progress';
import './sidebar.css';
import { type ReactNode, useState } from 'react';
import { OtherAgentButtons, RecordingIndicator } from '../other-agents/OtherAgentButtons';
import { type PageName, showDialog, showNewSession, showPage, showSettings, useApp } from '../state/app';
import { Empty } from '../ui/PaneState';
import { type Family, familiesOf, matches, membersOf } from './family';
import { SessionTree } from './SessionTree';
import { UnreadableLogs } from './UnreadableLogs';
import { useTranscriptSearch } from './useTranscriptSearch';

const GROUPS = ['Out of reach', 'Running', 'Desktop open', 'Earlier', 'Samples'] as const;

/** A family stays together, in the group of its liveliest member. */
function groupOf(family: Family, lost: boolean): (typeof GROUPS)[number] {
  if (isSample(family.session.id)) return 'Samples';
  const states = membersOf(family).map(({ state }) => state);
  if (lost && states.some((state) => state !== 'closed')) return 'Out of reach';
  if (states.includes('running')) return 'Running';
  return states.includes('idle') ? 'Desktop open' : 'Earlier';
}

export function Sidebar({ inert }: { inert: boolean }): ReactNode {
  const sessions = useApp((app) => app.sessions);
  const lost = useApp((app) => app.link === 'lost');
  const [query, setQuery] = useState('');
  const transcripts = useTranscriptSearch(query);
  const found = familiesOf(sessions).filter(
    (family) =>
      matches(family, query) || membersOf(family).some(({ id }) => transcripts.sessions.includes(id)),
  );
  const running = sessions.filter(({ state }) => state === 'running').length;
  return (
    <aside className="sidebar takes-logs" inert={inert}>
      <button type="button" className="button skip" onClick={() => document.getElementById('page')?.focus()}>
        Skip the list
      </button>
      <div className="sidebar-starts" data-tour="own-agent">
        <button type="button" className="button primary" onClick={showNewSession}>
          New session
        </button>
        <OtherAgentButtons />
      </div>
      <RecordingIndicator />
      <input
        type="search"
        aria-label="Search sessions"
        placeholder="Search"
        value={query}
        onChange={(event) => setQuery(event.target.value)}
      />
      <nav aria-label="Sessions">
        {GROUPS.map((group) => (
          <Group
            key={group}
            title={group}
            families={found.filter((family) => groupOf(family, lost) === group)}
          />
        ))}
        {transcripts.isBusy && <p className="hint sidebar-hint">Searching transcripts…</p>}
        {query !== '' && !transcripts.isBusy && found.length === 0 && (
          <Empty
            icon="search"
            title="No session matches."
            action={{ label: 'Clear', run: () => setQuery('') }}
          >
            Names, ids and transcripts are searched. Find, in a session, also reads its screenshots.
          </Empty>
        )}
        {query === '' && sessions.every(({ id }) => isSample(id)) && (
          <p className="hint sidebar-hint">Your own sessions, and the logs that you open, are listed here.</p>
        )}
      </nav>
      <UnreadableLogs />
      <div className="sidebar-pages">
        <PageLink page="monitor">
          Monitor
          {running > 0 && !lost && (
            <span className="badge tone-good" aria-hidden="true">
              {running}
            </span>
          )}
        </PageLink>
        <PageLink page="sweeps">Sweeps</PageLink>
        <button type="button" className="sidebar-item" onClick={showSettings}>
          Settings
        </button>
        <button type="button" className="sidebar-item" onClick={startTour}>
          Tour
        </button>
        <button type="button" className="sidebar-item" onClick={() => showDialog('shortcuts')}>
          Shortcuts <kbd>?</kbd>
        </button>
      </div>
    </aside>
  );
}

function Group({ title, families }: { title: string; families: Family[] }): ReactNode {
  if (families.length === 0) return null;
  return (
    <section>
      <h2>{title}</h2>
      <SessionTree families={families} />
    </section>
  );
}

function PageLink({ page, children }: { page: PageName; children: ReactNode }): ReactNode {
  const shown = useApp((app) => app.page === page);
  return (
    <button type="button" className="sidebar-item" aria-current={shown} onClick={() => showPage(page)}>
      {children}
    </button>
  );
}
