import type { SessionListing } from '#shared/app/contract';
import { originalOf } from '#shared/log/overview';
import { newestFirst } from '#shared/log/samples';

/** A session with the child agents that it started, and the forks that are listed under it, oldest first. */
export interface Family {
  session: SessionListing;
  children: Family[];
  /** They have bills of their own, and outlive it. */
  forks: Family[];
}

/** It has only those forks that are among `forks`. */
export function familyUnder(
  session: SessionListing,
  sessions: SessionListing[],
  forks: SessionListing[] = [],
): Family {
  const familiesFor = (members: SessionListing[]): Family[] =>
    members.sort((a, b) => a.createdAt - b.createdAt).map((member) => familyUnder(member, sessions, forks));
  return {
    session,
    children: familiesFor(sessions.filter(({ parent }) => parent === session.id)),
    forks: familiesFor(forks.filter(({ fork }) => fork?.session === session.id)),
  };
}

/** Newest first, and side calls last. A child or a fork whose source is not on disk stands alone. */
export function familiesOf(sessions: SessionListing[]): Family[] {
  const ids = new Set(sessions.map(({ id }) => id));
  const children = sessions.filter(({ parent }) => parent !== undefined);
  const forks = sessions.filter((session) => session.parent === undefined && originalOf(session, sessions));
  const isAside = ({ origin }: SessionListing): number => Number(origin?.sideCalls ?? false);
  return sessions
    .filter(({ parent }) => parent === undefined || !ids.has(parent))
    .filter((session) => !forks.includes(session))
    .sort((a, b) => isAside(a) - isAside(b) || newestFirst(a, b))
    .map((session) => familyUnder(session, children, forks));
}

export function membersOf({ session, children, forks }: Family): SessionListing[] {
  return [session, ...[...children, ...forks].flatMap(membersOf)];
}

/** Of a session and its child agents. Null when any of their models has no known price. */
export function totalCost({ session, children }: Family): number | null {
  return children
    .map(totalCost)
    .reduce((total, cost) => (total === null || cost === null ? null : total + cost), session.cost);
}

/** Whether one member has every word of the query in its name, task or id. */
export function matches(family: Family, query: string): boolean {
  const words = query.toLowerCase().split(/\s+/);
  return membersOf(family).some(({ title, task, id, origin }) => {
    const searched = `${title} ${task} ${id} ${origin?.name ?? ''}`.toLowerCase();
    return words.every((word) => searched.includes(word));
  });
}
