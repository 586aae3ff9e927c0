import { type ReactNode, useSyncExternalStore } from 'react';
import type { Outcome, Verdict } from '#shared/log/events';
import { isQuiet, type SessionOverview } from '#shared/log/overview';
import type { CheckState } from '#shared/log/transcript';
import { useApp } from '../state/app';

export function VerdictBadge({ verdict, brief = false }: { verdict: Verdict; brief?: boolean }): ReactNode {
  const { label, tone } = VERDICTS[verdict.result];
  return (
    <span className={`badge tone-${tone}`} title={verdict.reason}>
      {brief ? label : `Judge: ${label}`}
    </span>
  );
}

export interface Status {
  label: string;
  tone: 'neutral' | 'good' | 'warning' | 'error';
}

const OUTCOMES: Record<Outcome, Status> = {
  finished: { label: 'Finished', tone: 'neutral' },
  stopped: { label: 'Stopped', tone: 'neutral' },
  limit: { label: 'Reached a limit', tone: 'warning' },
  context_full: { label: 'Context is full', tone: 'warning' },
  refused: { label: 'Refused', tone: 'warning' },
  interrupted: { label: 'Interrupted', tone: 'warning' },
  failed: { label: 'Failed', tone: 'error' },
};

export const VERDICTS: Record<Verdict['result'], Status> = {
  pass: { label: 'Pass', tone: 'good' },
  fail: { label: 'Fail', tone: 'error' },
  error: { label: 'Error', tone: 'warning' },
};

function recordingStatus(session: SessionOverview): Status {
  const { state, outcome } = session;
  if (isQuiet(session, Date.now())) return { label: 'Quiet', tone: 'neutral' };
  if (state === 'running') return { label: 'Recording', tone: 'error' };
  if (outcome === 'failed') return { label: 'Last request failed', tone: 'warning' };
  return outcome === 'interrupted'
    ? { label: 'Cut off', tone: 'warning' }
    : { label: 'Recorded', tone: 'neutral' };
}

/** How a run ended. A check that did not pass overrules the model's own word. */
export function endingOf(outcome: Outcome, { check, awaitsCheck }: CheckState): Status {
  if (awaitsCheck) return { label: 'Not yet checked', tone: 'neutral' };
  if (check?.result === 'fail') return { label: 'Failed its check', tone: 'error' };
  if (check?.result === 'error') return { label: 'Could not be checked', tone: 'warning' };
  return OUTCOMES[outcome];
}

export const PASSED: Status = { label: 'Passed its check', tone: 'good' };

export function statusOf(session: SessionOverview): Status {
  const { state, outcome, origin, replay, takenOver, paused, awaiting } = session;
  if (origin?.via === 'import')
    return { label: state === 'running' ? 'Importing' : 'Imported', tone: 'neutral' };
  if (origin) return recordingStatus(session);
  if (takenOver) return { label: 'You have control', tone: 'warning' };
  if (session.awaitsTask && outcome !== 'failed')
    return { label: state === 'running' ? 'Opening' : 'No task', tone: 'neutral' };
  if (awaiting) return { label: 'Needs approval', tone: 'warning' };
  if (paused) return { label: 'Paused', tone: 'warning' };
  if (state === 'running' && session.isRebuildDue) return { label: 'Rebuilding', tone: 'good' };
  if (state === 'running') return { label: replay ? 'Replaying' : 'Running', tone: 'good' };
  if (outcome === 'finished' && session.check?.result === 'pass') return PASSED;
  return outcome ? endingOf(outcome, session) : { label: 'Starting', tone: 'neutral' };
}

export const OUT_OF_REACH: Status = { label: 'Out of reach', tone: 'warning' };

const CLOCK_MS = 5000;

function onTick(listener: () => void): () => void {
  const timer = setInterval(listener, CLOCK_MS);
  return () => clearInterval(timer);
}

/** Without a link, a session that was live may be in any state. */
export function useStatus(session: SessionOverview): Status {
  const lost = useApp((app) => app.link === 'lost');
  // No event tells that a recording has gone quiet.
  useSyncExternalStore(onTick, () => isQuiet(session, Date.now()));
  return lost && session.state !== 'closed' ? OUT_OF_REACH : statusOf(session);
}
