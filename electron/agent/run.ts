import type { Activity } from '#shared/app/contract';
import type { Outcome, Verdict } from '#shared/log/events';
import type { Model } from '#shared/models/models';
import type { Claude } from '../claude/claude';
import type { Sandbox } from '../sandbox/sandbox';
import type { Journal } from '../store/journal';
import type { ProfileStore } from '../store/profiles';
import type { Allowance } from './allowance';
import type { Gate } from './gate';
import type { Family, ToolContext } from './tools/tool';

/** What a run has whoever chooses its actions: a model, or the recording of one. */
export interface Workplace {
  journal: Journal;
  sandbox: Sandbox;
  model: Model;
  gate: Gate;
  profiles: ProfileStore;
  /** Absent while child agents are off. */
  family?: Family;
  /** Aborted by Stop. Within a turn, also by the time limit and by a take-over. */
  signal: AbortSignal;
}

/** All that one run, from a task or a follow-up to the model's last word, works with. */
export interface Run extends Workplace {
  claude: Claude;
  allowance: Allowance;
  /** The log ends with a reply that the run is to act on, in place of asking for its first. */
  startsFromReply?: boolean;
  onActivity(activity: Activity | null): void;
}

export interface Ending {
  outcome: Outcome;
  reason?: string;
  verdict?: Verdict;
  /** What was thrown, when the run failed or its judge could not be asked. */
  cause?: unknown;
}

export const CONTEXT_FULL: Ending = {
  outcome: 'context_full',
  reason:
    "The conversation has filled the model's context window. Go on from a summary, or start a new session.",
};

/** Ends a run from within a turn, with an outcome of its own. */
export class Halt extends Error {
  constructor(readonly ending: Ending) {
    super(ending.reason);
  }
}

export function toolContext({ journal, sandbox, model, family, signal }: Workplace): ToolContext {
  const { view, numberAt } = journal.conversation.next.envelope.setup;
  return { sandbox, model, family, signal, view, archive: numberAt === undefined ? undefined : journal };
}
