import { plural, truncate } from '../format';
import type { Outcome, Verdict } from '../log/events';
import type { SessionListing } from './contract';

export interface Notice {
  session: string;
  title: string;
  body: string;
}

/** A stop is the user's own doing, so it is no news. */
const ENDINGS: Record<Outcome, string | undefined> = {
  finished: 'Run finished',
  stopped: undefined,
  limit: 'Run reached a limit',
  context_full: 'Run filled the context window',
  refused: 'Claude refused to go on',
  failed: 'Run failed',
  interrupted: 'Run was interrupted',
};

const VERDICTS: Record<Verdict['result'], string> = {
  pass: 'passed the judge',
  fail: 'failed the judge',
  error: 'could not be judged',
};

const MAX_NAME_LENGTH = 120;

/** What is worth interrupting someone for, between two lists of the sessions. */
export function noticesBetween(before: SessionListing[], after: SessionListing[]): Notice[] {
  const earlier = new Map(before.map((session) => [session.id, session]));
  // Hundreds of runs may end in one sweep, so their endings are news only once none goes on.
  const isSweeping = after.some(({ inSweep, state }) => inSweep && state === 'running');
  return after.flatMap((session) => {
    const was = earlier.get(session.id);
    if (isSweeping && was?.inSweep && session.state !== 'running') return [];
    return noticeOf(was, session) ?? [];
  });
}

function noticeOf(was: SessionListing | undefined, now: SessionListing): Notice | undefined {
  const { id: session, origin, parent, state, outcome, awaiting, verdict, turns, takenOver } = now;
  if (origin) return undefined;
  if (state === 'running') {
    const isAsking = awaiting !== undefined && awaiting !== was?.awaiting;
    return isAsking ? { session, title: 'An action needs your approval', body: nameOf(now) } : undefined;
  }
  // A sweep's check has yet to say how it went.
  const title = was?.inSweep && outcome === 'finished' ? 'A sweep’s run ended' : outcome && ENDINGS[outcome];
  if (!title || was?.state !== 'running' || parent || takenOver) return undefined;
  const judged = verdict ? `, ${VERDICTS[verdict.result]}` : '';
  return { session, title, body: `${nameOf(now)}\n${plural(turns, 'turn')}${judged}` };
}

function nameOf({ title }: SessionListing): string {
  return truncate(title.trim().replace(/\s+/g, ' '), MAX_NAME_LENGTH);
}
