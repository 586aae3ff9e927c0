import { formatDollars } from '../format';
import { billOf, totalInput } from '../models/cost';
import { type Listing, type ModelOverrides, modelOf } from '../models/models';
import type { Part } from './content';
import type {
  EventOf,
  ForkSource,
  Outcome,
  ReplaySource,
  SandboxOptions,
  SessionEvent,
  Usage,
  Verdict,
} from './events';
import type { Omission } from './left-out';
import type { Budget } from './options';
import type { Origin } from './other-agent';
import { isSample } from './samples';
import type { CheckState } from './transcript';

/** An idle session's model has finished, but its desktop is still there. */
export type SessionState = 'running' | 'idle' | 'closed';

export const NO_TASK_TITLE = 'Desktop with no task';

export interface SessionOverview extends CheckState {
  id: string;
  task: string;
  /** The task, until the session is renamed. */
  title: string;
  /** Set on a desktop until it is given a task. Its turns are calls by hand, which cost nothing. */
  awaitsTask?: boolean;
  /** The session that started this one as a child agent. */
  parent?: string;
  /** Set on another agent's session, which can be read but not continued. */
  origin?: Origin;
  /** Set on a replay, which asks no model and costs nothing. */
  replay?: ReplaySource;
  /** Set on a fork. Its turns count those that it inherited, and its cost does not. */
  fork?: ForkSource;
  /** Set on a fork until it goes on from its rebuilt desktop. */
  isRebuildDue?: boolean;
  /** What the export that it came from left out. */
  leftOut?: Omission[];
  model: string;
  /** Set for a model that is not Claude. */
  listing?: Listing;
  plainTools?: boolean;
  sandbox: SandboxOptions;
  scripted: boolean;
  createdAt: number;
  /** For an import: when its first request was sent, if the log says. */
  recordedAt?: number;
  /** For another agent's session: when its latest request was sent, and what has come of it. */
  latest?: { at: number; status: 'awaited' | 'answered' | 'failed' };
  /** For a recording: the budget that the proxy applies. Absent while its requests pass unchanged. */
  applied?: Budget;
  state: SessionState;
  /** How the last run ended. */
  outcome?: Outcome;
  /** Whether the person at the window has the desktop. */
  takenOver: boolean;
  paused: boolean;
  /** The call that waits for approval. */
  awaiting?: string;
  /** The judge's latest, in the last run. */
  verdict?: Verdict;
  /** Whether a sweep still counts on its budget staying as it is. */
  inSweep?: boolean;
  /** The id of the latest screenshot. */
  screenshot?: string;
  turns: number;
  /** In dollars, from reported usage. Null when the model has no known price, or a reply no usage. */
  cost: number | null;
  /** Whether some reply had no price or no usage, so that no later one can complete the cost. */
  hasUnpriced?: boolean;
  /** The total of another agent's closed session, where part of it is estimated. The listing adds it. */
  estimatedCost?: number;
}

/** The session's total, marked if it is an estimate. Undefined where there is nothing to say. */
export function describeCost({ cost, estimatedCost, plainTools }: SessionOverview): string | undefined {
  if (estimatedCost !== undefined) return `≈ ${formatDollars(estimatedCost)}`;
  if (cost !== null) return formatDollars(cost);
  return plainTools ? 'cost unknown' : undefined;
}

export function startOverview({
  id,
  task,
  sandbox,
  scripted,
  parent,
  origin,
  replay,
  fork,
  leftOut,
  inSweep,
  noTask,
  at,
}: EventOf<'session'>): SessionOverview {
  const header = {
    id,
    task,
    title: noTask ? NO_TASK_TITLE : task,
    awaitsTask: noTask && true,
    parent: parent?.session,
    origin,
    replay,
    fork,
    leftOut,
    inSweep,
    sandbox,
    scripted: scripted ?? false,
    createdAt: at,
  };
  // Another agent's cost is unknown until a reply reports it.
  const cost = origin ? null : 0;
  return { ...header, model: '', state: 'closed', takenOver: false, paused: false, turns: 0, cost };
}

const NOT_RUN = { outcome: undefined, verdict: undefined, check: undefined, awaitsCheck: undefined } as const;
const UNATTENDED = { takenOver: false, paused: false, awaiting: undefined } as const;

function billed(
  overview: SessionOverview,
  usage: Usage | undefined,
  models: ModelOverrides,
): SessionOverview {
  if (!usage || overview.replay || overview.awaitsTask) return overview;
  const { price } = modelOf(overview, models);
  const isUncounted = (overview.origin || overview.plainTools) && totalInput(usage) === 0;
  if (!price || overview.hasUnpriced || isUncounted) return { ...overview, cost: null, hasUnpriced: true };
  return { ...overview, cost: (overview.cost ?? 0) + billOf(usage, price, models) };
}

function withScreenshot(overview: SessionOverview, parts: Part[]): SessionOverview {
  const image = parts.findLast((part) => part.type === 'image');
  return image?.kind === 'screenshot' ? { ...overview, screenshot: image.ref.id } : overview;
}

/** Follows another agent's requests. */
function withTraffic(overview: SessionOverview, { type, at }: SessionEvent): SessionOverview {
  if (type === 'reply' || type === 'request_failed')
    return { ...overview, latest: { at, status: type === 'reply' ? 'answered' : 'failed' } };
  if (type !== 'request') return overview;
  // A request whose log has no time bears that of the import.
  const isDated = overview.origin?.via === 'import' && at < overview.createdAt;
  return {
    ...overview,
    latest: { at, status: 'awaited' },
    recordedAt: overview.recordedAt ?? (isDated ? at : undefined),
  };
}

export function advanceOverview(
  overview: SessionOverview,
  event: SessionEvent,
  models: ModelOverrides,
): SessionOverview {
  return withEvent(overview.origin ? withTraffic(overview, event) : overview, event, models);
}

function withEvent(overview: SessionOverview, event: SessionEvent, models: ModelOverrides): SessionOverview {
  switch (event.type) {
    case 'setup':
      return { ...overview, model: event.model, listing: event.listing, plainTools: event.plainTools };
    case 'sandbox':
      return { ...overview, sandbox: event.sandbox };
    case 'request':
      return { ...overview, turns: overview.turns + 1 };
    case 'reply':
    case 'summarised':
    case 'summary_failed':
      return billed(overview, event.usage, models);
    case 'verdict':
      return { ...billed(overview, event.usage, models), verdict: event.verdict };
    case 'check_started':
      return { ...overview, awaitsCheck: true };
    case 'checked':
      return { ...overview, check: event.verdict, awaitsCheck: undefined };
    case 'budget':
      if (overview.origin) return { ...overview, applied: event.off ? undefined : event.budget };
      // The first one comes before any turn. A later one has voided the run already.
      return overview.turns > 0 ? { ...overview, inSweep: undefined } : overview;
    case 'desktop_closed':
      return { ...overview, inSweep: undefined };
    case 'task_given': {
      const title = overview.title === NO_TASK_TITLE ? event.task : overview.title;
      return { ...overview, task: overview.task || event.task, title, awaitsTask: undefined };
    }
    case 'renamed':
      return { ...overview, title: event.title };
    case 'paused':
    case 'resumed':
      return { ...overview, paused: event.type === 'paused' };
    case 'approval_asked':
      return { ...overview, awaiting: event.call };
    case 'action':
      return { ...overview, awaiting: undefined };
    case 'message':
      return withScreenshot(overview, event.parts);
    case 'result':
      return { ...withScreenshot(overview, event.parts), awaiting: undefined };
    case 'run_started':
      return { ...overview, state: 'running', ...NOT_RUN, ...UNATTENDED };
    case 'forked':
      return { ...overview, ...NOT_RUN, ...UNATTENDED, cost: 0, hasUnpriced: undefined, isRebuildDue: true };
    case 'went_live':
      return { ...overview, isRebuildDue: undefined };
    case 'run_ended':
      return { ...overview, state: 'idle', paused: false, outcome: event.outcome };
    case 'taken_over':
    case 'handed_back':
      return { ...overview, takenOver: event.type === 'taken_over' };
    default:
      return overview;
  }
}

/** A session that no process holds is closed, whatever its log last said. */
export function withoutOwner(overview: SessionOverview): SessionOverview {
  return { ...overview, state: 'closed', ...UNATTENDED, outcome: finalOutcome(overview) };
}

function finalOutcome({ outcome, origin, latest }: SessionOverview): Outcome {
  // Earlier releases ended every recording as finished.
  if (latest?.status === 'failed') return 'failed';
  if (origin?.via === 'proxy' && latest?.status === 'awaited') return 'interrupted';
  return outcome ?? (origin?.via === 'import' ? 'finished' : 'interrupted');
}

/** Whether a proxy, in any process, is recording the session, and so takes a budget for it. */
export function hasLiveSlider({ origin, state }: SessionOverview): boolean {
  return origin?.via === 'proxy' && state === 'running';
}

const QUIET_AFTER_MS = 60_000;

/** Whether a recording has had no traffic for a while. Its agent may have ended, which a proxy cannot know. */
export function isQuiet({ origin, state, latest }: SessionOverview, now: number): boolean {
  if (origin?.via !== 'proxy' || state !== 'running' || !latest) return false;
  return latest.status !== 'awaited' && now - latest.at > QUIET_AFTER_MS;
}

/** The session that a fork is listed under. It is the older one, so no logs can make a circle. */
export function originalOf<Session extends SessionOverview>(
  { fork, createdAt }: Session,
  sessions: Session[],
): Session | undefined {
  return (
    fork &&
    sessions.find((each) => each.id === fork.session && (isSample(each.id) || each.createdAt < createdAt))
  );
}
