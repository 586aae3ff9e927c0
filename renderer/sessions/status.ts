import type { Outcome } from '#shared/events';
import type { SessionSummary } from '#shared/summary';

export interface Status {
  label: string;
  tone: 'neutral' | 'good' | 'warning' | 'error';
}

export const OUTCOMES: Record<Outcome, Status> = {
  finished: { label: 'Finished', tone: 'neutral' },
  stopped: { label: 'Stopped', tone: 'neutral' },
  limit: { label: 'Reached a limit', tone: 'warning' },
  refused: { label: 'Refused', tone: 'warning' },
  interrupted: { label: 'Interrupted', tone: 'warning' },
  failed: { label: 'Failed', tone: 'error' },
};

export function statusOf({ state, outcome, takenOver }: SessionSummary): Status {
  if (takenOver) return { label: 'You have control', tone: 'warning' };
  if (state === 'running') return { label: 'Running', tone: 'good' };
  return outcome ? OUTCOMES[outcome] : { label: 'Starting', tone: 'neutral' };
}
