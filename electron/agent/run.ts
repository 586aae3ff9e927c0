import type { Activity } from '#shared/contract';
import type { Outcome, Verdict } from '#shared/events';
import type { Model } from '#shared/models';
import type { Sandbox } from '../sandbox/sandbox';
import type { Journal } from '../store/journal';
import type { Allowance } from './allowance';
import type { Claude } from './claude';
import type { Family } from './family';
import type { Gate } from './gate';
import type { ToolContext } from './tools/tool';

/** All that one run, from a task or a follow-up to the model's last word, works with. */
export interface Run {
  journal: Journal;
  claude: Claude;
  sandbox: Sandbox;
  model: Model;
  allowance: Allowance;
  gate: Gate;
  /** Absent while child agents are off. */
  family?: Family;
  /** Aborted by Stop. */
  signal: AbortSignal;
  onActivity(activity: Activity | null): void;
}

export interface Ending {
  outcome: Outcome;
  reason?: string;
  verdict?: Verdict;
}

/** Ends a run from within a turn, with an outcome of its own. */
export class Halt extends Error {
  constructor(readonly ending: Ending) {
    super(ending.reason);
  }
}

export function toolContext({ journal, sandbox, family, signal }: Run): ToolContext {
  return { sandbox, family, signal, view: journal.conversation.next.envelope.setup.view };
}
