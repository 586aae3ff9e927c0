import { Preview } from '../forecast/preview';
import { formatCount, formatDollars, oneLine } from '../format';
import { textOf } from '../log/content';
import type { Conversation } from '../log/conversation';
import type { Outcome, Verdict } from '../log/events';
import { withoutFiller } from '../log/left-out';
import { advanceOverview, type SessionOverview, startOverview, withoutOwner } from '../log/overview';
import { reportedInput } from '../models/cost';
import type { Model, ModelOverrides } from '../models/models';

/** A session, as far as a comparison reads it. */
export interface Compared {
  conversation: Conversation;
  model: Model;
  models: ModelOverrides;
  /** Whether a process holds it, so that its log may go on. */
  isHeld: boolean;
}

/** A script's usage is `simulated`, and a replay has `none`. */
type Basis = 'reported' | 'estimated' | 'simulated' | 'none';

export interface RunFigures {
  session: string;
  title: string;
  model: string;
  /** Null where another agent's log does not say how its run ended. */
  outcome: Outcome | 'running' | null;
  check?: Verdict['result'];
  judge?: Verdict['result'];
  /** The words of its last reply, if that called nothing. Two runs that both finish can differ only here. */
  answer?: string;
  turns: number;
  /** The turns that a fork took from its original. Its tokens and cost leave them out. */
  inheritedTurns: number;
  /** Input and output together. */
  tokens: number;
  inputTokens: number;
  outputTokens: number;
  /** In dollars. Null without a price. */
  cost: number | null;
  /** The same with the inherited turns: what the run costs from turn 1. Null for a replay too. */
  wholeCost: number | null;
  /** Where the tokens and the cost come from. */
  basis: Basis;
}

function overviewOf({ conversation: { header, events }, models }: Compared): SessionOverview {
  if (!header) throw new Error('The log has no header, so it cannot be compared.');
  return events.reduce((soFar, event) => advanceOverview(soFar, event, models), startOverview(header));
}

function outcomeOf(overview: SessionOverview, isHeld: boolean): RunFigures['outcome'] {
  if (isHeld && overview.state === 'running') return 'running';
  const { outcome = null } = withoutOwner(overview);
  // An import or a recording is closed as finished, whatever became of its agent.
  return overview.origin && outcome === 'finished' ? null : outcome;
}

function answerOf({ turns }: Conversation): string | undefined {
  const { reply, steps = [] } = turns.at(-1) ?? {};
  if (!reply || reply.discarded || steps.length > 0) return undefined;
  return withoutFiller(textOf(reply.content)).trim() || undefined;
}

export function figuresOf(run: Compared): RunFigures {
  const overview = overviewOf(run);
  const { id, title, model, origin, replay, fork, scripted, check, verdict, turns } = overview;
  const preview = new Preview(run.conversation, run.model, { overrides: run.models });
  const inheritedTurns = Math.min(turns, (fork?.turn ?? 1) - 1);
  const billed = replay
    ? []
    : preview.asSent.slice(inheritedTurns).filter(({ turn }) => preview.isBilled(turn));
  const inputTokens = billed.reduce((sum, row) => sum + (reportedInput(row.turn) || row.inputTokens), 0);
  const outputTokens = billed.reduce((sum, { turn }) => sum + (turn.reply?.usage.output ?? 0), 0);
  const measured = billed.every(({ turn }) => reportedInput(turn) > 0) ? 'reported' : 'estimated';
  const cost = origin && !replay ? preview.total() : overview.cost;
  const wholeCost = cost !== null && inheritedTurns > 0 ? preview.fromTurnOne(preview.asSent) : cost;
  return {
    session: id,
    title,
    model,
    outcome: outcomeOf(overview, run.isHeld),
    check: check?.result,
    judge: verdict?.result,
    answer: answerOf(run.conversation),
    turns,
    inheritedTurns,
    tokens: inputTokens + outputTokens,
    inputTokens,
    outputTokens,
    cost,
    wholeCost: replay ? null : wholeCost,
    basis: replay ? 'none' : scripted ? 'simulated' : measured,
  };
}

function marked(figure: string, { basis, inheritedTurns }: RunFigures): string {
  if (basis === 'none') return 'none: a replay asks no model';
  const span = inheritedTurns > 0 ? ' since the fork' : '';
  return `${basis === 'estimated' ? '≈ ' : ''}${figure}${span} (${basis})`;
}

function describeOutcome({ outcome, check, judge }: RunFigures): string {
  const ending = outcome === 'limit' ? 'reached a limit' : (outcome?.replace('_', ' ') ?? 'not in the log');
  return [ending, check && `check: ${check}`, judge && `judge: ${judge}`].filter(Boolean).join(', ');
}

const ANSWER_LENGTH = 60;
/** The one row that holds the model's own words. */
export const LAST_ANSWER = 'Last answer';

/** The rows of the table, in the window and in a terminal. */
export const FIGURE_ROWS: [name: string, cell: (run: RunFigures) => string][] = [
  ['Outcome', describeOutcome],
  [LAST_ANSWER, ({ answer = 'none' }) => oneLine(answer, ANSWER_LENGTH)],
  ['Model', ({ model }) => model],
  [
    'Turns',
    ({ turns, inheritedTurns }) =>
      formatCount(turns) + (inheritedTurns > 0 ? `, ${formatCount(inheritedTurns)} of them inherited` : ''),
  ],
  [
    'Tokens',
    (run) => marked(`${formatCount(run.inputTokens)} in, ${formatCount(run.outputTokens)} out`, run),
  ],
  ['Cost', (run) => (run.cost === null ? 'no known price' : marked(formatDollars(run.cost), run))],
];
