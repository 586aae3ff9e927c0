import type { ReactNode } from 'react';
import type { SessionListing } from '#shared/app/contract';
import { formatSum, plural } from '#shared/format';
import { describeCost } from '#shared/log/overview';
import { useApp } from '../state/app';
import { openSession } from '../state/link';
import { useLog } from '../state/log';
import { type Family, totalCost } from './family';
import { OUT_OF_REACH, type Status, useStatus, VerdictBadge } from './status';

export function SessionTree({ families }: { families: Family[] }): ReactNode {
  return (
    <ul className="session-tree">
      {families.map((family) => (
        <Branch key={family.session.id} family={family} />
      ))}
    </ul>
  );
}

function Branch({ family }: { family: Family }): ReactNode {
  const under = [...family.children, ...family.forks];
  return (
    <li>
      <Item family={family} />
      {under.length > 0 && <SessionTree families={under} />}
    </li>
  );
}

const CHECKED = { pass: 'passed', fail: 'failed', error: 'not checked' };

function progressOf(session: SessionListing, status: Status, hasBill: boolean): string {
  const { state, turns, cost, scripted, check, paused, takenOver, awaiting, origin, replay } = session;
  if (status === OUT_OF_REACH || awaiting) return status.label;
  if (scripted) return `Scripted · ${check ? CHECKED[check.result] : plural(turns, 'turn')}`;
  if (origin?.sideCalls) return [plural(turns, 'call'), describeCost(session)].filter(Boolean).join(' · ');
  if (origin || replay || state !== 'running' || paused || takenOver || session.isRebuildDue)
    return `${status.label} · ${plural(turns, 'turn')}`;
  if (turns === 0) return 'Starting';
  return cost === null || hasBill ? `Turn ${turns}` : `Turn ${turns} · ${formatSum(cost)}`;
}

/** Only those who share a bill have a line for it. */
function billOf(family: Family): string | undefined {
  const { cost, parent } = family.session;
  const total = totalCost(family);
  if (cost === null || total === null) return undefined;
  if (family.children.length > 0) return `${formatSum(cost)} · ${formatSum(total)} in all`;
  return parent && formatSum(cost);
}

function Item({ family }: { family: Family }): ReactNode {
  const { session } = family;
  const watched = useLog((log) => log.session === session.id);
  const shown = useApp((app) => app.page === 'session');
  const status = useStatus(session);
  const { tone } = status;
  const bill = billOf(family);
  return (
    <button
      type="button"
      className="sidebar-item"
      data-session={session.id}
      aria-current={watched && shown}
      onClick={() => openSession(session.id)}
    >
      <span className="sidebar-task">{session.title}</span>
      <span className="sidebar-status hint">
        {tone !== 'neutral' && !session.origin?.sideCalls && <span className={`dot tone-${tone}`} />}
        <span className="truncated">{progressOf(session, status, bill !== undefined)}</span>
        {session.verdict && <VerdictBadge verdict={session.verdict} brief />}
      </span>
      {session.fork && <span className="sidebar-origin hint">Fork at turn {session.fork.turn}</span>}
      {session.origin && (
        <span className="sidebar-origin hint">
          <span className="truncated">
            {session.origin.via === 'proxy' && 'Traffic to '}
            {session.origin.name}
          </span>
          {session.origin.via === 'import' && <span className="truncated">{session.origin.format}</span>}
        </span>
      )}
      {bill && <span className="sidebar-status hint">{bill}</span>}
    </button>
  );
}
