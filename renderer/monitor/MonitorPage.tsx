import './monitor.css';
import { type ReactNode, useState } from 'react';
import type { SessionListing } from '#shared/app/contract';
import { formatSum, plural } from '#shared/format';
import { PageHeader } from '../header/PageHeader';
import { askToNotify, canAskToNotify } from '../notices/permission';
import { familiesOf, membersOf } from '../sessions/family';
import { showNewSession, useApp } from '../state/app';
import { Empty } from '../ui/PaneState';
import { RunCard } from './RunCard';

export function MonitorPage(): ReactNode {
  const running = familiesOf(useApp((app) => app.sessions))
    .flatMap(membersOf)
    .filter(({ state }) => state === 'running');
  return (
    <section className="monitor" aria-label="Monitor">
      <PageHeader title="Monitor" hint={tally(running)}>
        <NotifyButton />
      </PageHeader>
      {running.length === 0 ? (
        <NothingRunning />
      ) : (
        <div className="run-cards">
          {running.map((session) => (
            <RunCard key={session.id} session={session} />
          ))}
        </div>
      )}
    </section>
  );
}

function tally(running: SessionListing[]): string {
  if (running.length === 0) return 'Every running session, wherever it was started';
  const spent = running.reduce((total, { cost }) => total + (cost ?? 0), 0);
  const bound = running.some(({ cost }) => cost === null) ? 'at least ' : '';
  return `${plural(running.length, 'session')} running · ${bound}${formatSum(spent)} so far`;
}

function NothingRunning(): ReactNode {
  return (
    <Empty
      icon="present"
      title="Nothing is running"
      action={{ label: 'Start a session', run: showNewSession }}
    >
      A session appears here as soon as it starts, in this window or with <code>afterimage run</code>.
    </Empty>
  );
}

/** For runs that were started elsewhere, so that nothing here has asked yet. */
function NotifyButton(): ReactNode {
  const [canAsk, setCanAsk] = useState(canAskToNotify);
  if (!canAsk) return null;
  return (
    <button
      type="button"
      className="button"
      onClick={() => askToNotify().then(() => setCanAsk(canAskToNotify()))}
    >
      Notify me when a run ends
    </button>
  );
}
