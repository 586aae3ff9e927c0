import { costOf } from './cost';
import type { EventOf, Outcome, SandboxOptions, SessionEvent } from './events';
import { findModel, type ModelOverrides } from './models';

/** An idle session's model has finished, but its desktop is still there. */
export type SessionState = 'running' | 'idle' | 'closed';

export interface SessionSummary {
  id: string;
  task: string;
  model: string;
  sandbox: SandboxOptions;
  scripted: boolean;
  createdAt: number;
  state: SessionState;
  /** How the last run ended. */
  outcome?: Outcome;
  /** Whether the person at the window has the desktop. */
  takenOver: boolean;
  turns: number;
  /** In dollars, from reported usage. Null when the model has no known price. */
  cost: number | null;
}

export function startSummary({ id, task, sandbox, scripted, at }: EventOf<'session'>): SessionSummary {
  const header = { id, task, sandbox, scripted: scripted ?? false, createdAt: at };
  return { ...header, model: '', state: 'closed', takenOver: false, turns: 0, cost: 0 };
}

export function advanceSummary(
  summary: SessionSummary,
  event: SessionEvent,
  models: ModelOverrides,
): SessionSummary {
  switch (event.type) {
    case 'setup':
      return { ...summary, model: event.model };
    case 'request':
      return { ...summary, turns: summary.turns + 1 };
    case 'reply': {
      const { price } = findModel(summary.model, models);
      const cost = price && summary.cost !== null ? summary.cost + costOf(event.usage, price) : null;
      return { ...summary, cost };
    }
    case 'run_started':
      return { ...summary, state: 'running', outcome: undefined, takenOver: false };
    case 'run_ended':
      return { ...summary, state: 'idle', outcome: event.outcome };
    case 'taken_over':
    case 'handed_back':
      return { ...summary, takenOver: event.type === 'taken_over' };
    default:
      return summary;
  }
}

/** A session that no process holds is closed, whatever its log last said. */
export function withoutOwner(summary: SessionSummary): SessionSummary {
  return { ...summary, state: 'closed', takenOver: false, outcome: summary.outcome ?? 'interrupted' };
}
