import { isSample } from '#shared/log/samples';
import './header.css';
import type { ReactNode } from 'react';
import type { SessionListing } from '#shared/app/contract';
import { IDLE_MINUTES } from '#shared/app/settings';
import { describeOmissions } from '#shared/log/left-out';
import type { Origin } from '#shared/log/other-agent';
import { describeReach, hasOpenings } from '#shared/network/reach';
import { CompareLink } from '../compare/CompareLink';
import { ForkLink } from '../fork/ForkLink';
import { isExport } from '../host';
import { PASSED, useStatus, VerdictBadge } from '../sessions/status';
import { useApp } from '../state/app';
import { useLog } from '../state/log';
import { useNow } from '../ui/hooks';
import { Actions } from './Actions';
import { SessionMenu } from './SessionMenu';
import { Sharing } from './Sharing';

export function Header({ session }: { session: SessionListing }): ReactNode {
  const { title, task, verdict, model, sandbox, scripted, state, origin, leftOut } = session;
  // No button would reach the session.
  const lost = useApp((app) => app.link === 'lost');
  const status = useStatus(session);
  const isManaged = !lost && !isExport && !isSample(session.id);
  return (
    <header className="header">
      <div className="header-title">
        <h1 className="truncated" title={task}>
          {title}
        </h1>
        <div className="header-facts">
          <span className={`badge tone-${status.tone}`} role="status">
            {status.label}
          </span>
          {verdict && <VerdictBadge verdict={verdict} />}
          {session.check?.result === 'pass' && status !== PASSED && (
            <span className="badge tone-good">Check: Pass</span>
          )}
          {scripted && (
            <span className="badge tone-warning">
              Scripted model<span className="header-usage"> · simulated usage</span>
            </span>
          )}
          {leftOut && <span className="badge tone-neutral">{describeOmissions(leftOut)}</span>}
          {session.fork && <ForkLink source={session.fork} />}
          {session.fork && <CompareLink session={session.id} original={session.fork.session} />}
          {hasOpenings(sandbox) && (
            <span className="badge tone-accent header-reach" title={describeReach(sandbox)}>
              <span className="truncated">{describeReach(sandbox, { brief: true })}</span>
            </span>
          )}
          <p className="hint truncated">
            {state === 'idle' && !session.takenOver && <IdleTime />}
            {origin ? (
              <Provenance origin={origin} model={model} />
            ) : (
              [model, ...(hasOpenings(sandbox) ? [] : [describeReach(sandbox)])].join(' · ')
            )}
          </p>
        </div>
      </div>
      {isManaged && !origin && !leftOut && <Actions session={session} />}
      <Sharing />
      {!lost && !isExport && <SessionMenu session={session} />}
    </header>
  );
}

function Provenance({ origin, model }: { origin: Origin; model: string }): ReactNode {
  const original = useLog((log) => log.setup?.standsInFor);
  const sentTo =
    original === undefined ? model : `${original ?? 'No model named'}, as if sent to Claude (${model})`;
  const source = origin.via === 'proxy' ? `Traffic to ${origin.name}` : `${origin.name} · ${origin.format}`;
  return `${source} · ${sentTo}`;
}

function IdleTime(): ReactNode {
  const now = useNow();
  const idleSince = useLog((log) => log.idleSince) ?? now;
  const minutesIdle = Math.max(0, Math.floor((now - idleSince) / 60_000));
  return `Desktop closes in ${Math.max(1, IDLE_MINUTES - minutesIdle)} min · `;
}
