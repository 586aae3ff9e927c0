import type { SessionListing } from '#shared/app/contract';
import { isExport } from '../host';
import { embeddedPair } from '../host/embedded';
import { useApp } from '../state/app';

export interface RelatedRun {
  session: SessionListing;
  /** What it is to the session that it is compared with. */
  role: 'the original' | 'the fork' | 'the other run';
}

function roleOf(other: SessionListing, { id, fork }: SessionListing): RelatedRun['role'] {
  if (other.id === fork?.session) return 'the original';
  return other.fork?.session === id ? 'the fork' : 'the other run';
}

/** A session's original, and then its forks, newest first. An exported page may pair it with any run. */
export function useRelatedRuns(session: SessionListing): RelatedRun[] {
  const pair = isExport && embeddedPair().includes(session.id) ? embeddedPair() : [];
  const rank = ({ role }: RelatedRun): number => (role === 'the original' ? 0 : 1);
  return useApp((app) => app.sessions)
    .filter(({ id }) => id !== session.id)
    .map((other) => ({ session: other, role: roleOf(other, session) }))
    .filter((run) => run.role !== 'the other run' || pair.includes(run.session.id))
    .sort((a, b) => rank(a) - rank(b) || b.session.createdAt - a.session.createdAt);
}
