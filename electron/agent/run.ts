import type { Activity } from '#shared/contract';
import type { Outcome } from '#shared/events';
import type { Model } from '#shared/models';
import type { Sandbox } from '../sandbox/sandbox';
import type { Journal } from '../store/journal';
import type { Claude } from './claude';
import type { ToolContext } from './tools/tool';

/** All that one run, from a task or a follow-up to the model's last word, works with. */
export interface Run {
  journal: Journal;
  claude: Claude;
  sandbox: Sandbox;
  model: Model;
  maxTurns: number;
  /** Aborted by Stop. */
  signal: AbortSignal;
  onActivity(activity: Activity | null): void;
}

export interface Ending {
  outcome: Outcome;
  reason?: string;
}

export function toolContext({ journal, sandbox, signal }: Run): ToolContext {
  return { sandbox, signal, view: journal.conversation.next.envelope.setup.view };
}
