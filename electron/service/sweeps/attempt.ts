import { InputError, messageOf } from '#shared/errors';
import type { Draft, EventOf, SessionEvent } from '#shared/log/events';
import { advanceOverview, startOverview } from '#shared/log/overview';
import { totalInput } from '#shared/models/cost';
import type { ModelOverrides } from '#shared/models/models';
import {
  type Grade,
  type Spending,
  type SweepRun,
  type Trial,
  totalSpending,
  whyVoid,
} from '#shared/sweeps/sweep';
import { startOf, type Task } from '#shared/sweeps/tasks';
import { filesAt } from '../../agent/attachments/attachments';
import type { Ending } from '../../agent/run';
import { SandboxError } from '../../sandbox/errors';
import { runTaskCheck } from '../../sandbox/task-commands';
import { LogReader } from '../../store/log-reader';
import type { HeldSession } from '../session/held-session';
import type { SessionKeeper } from '../session/removal';
import type { Library } from '../stored/library';
import type { RunSetUp } from './plan';

export interface Attempt extends RunSetUp {
  task: Task;
  models: ModelOverrides;
  /** Ends the model's work. A check, which costs nothing, still runs if that work was done. */
  halt: AbortSignal;
  /** Ends the check too. */
  signal: AbortSignal;
  onStart(session: HeldSession): void;
}

export interface Attempted extends Omit<SweepRun, keyof Trial> {
  /** What was thrown, if the run failed or its judge could not be asked. */
  cause?: unknown;
}

interface Tests {
  check?(): Promise<Draft<'checked'>>;
  judged: boolean;
}

/** A run that was cut short by a limit still succeeds if its tests pass. With no tests, it has to finish. */
export async function grade({ outcome, reason, verdict }: Ending, { check, judged }: Tests): Promise<Grade> {
  if (outcome === 'failed') return { result: 'error', reason };
  if (outcome === 'stopped') return { result: 'stopped', reason };

  const checked = await check?.();
  if (checked?.verdict.result === 'error') return { result: 'error', reason: checked.verdict.reason };
  if (checked?.verdict.result === 'fail')
    return { result: 'failure', reason: [reason, checked.verdict.reason, checked.output].join(' ').trim() };
  if (verdict?.result === 'error') return { result: 'error', reason: verdict.reason };
  if (verdict?.result === 'fail') return { result: 'failure', reason: `The judge: ${verdict.reason}` };

  const passed = judged ? verdict?.result === 'pass' : check !== undefined || outcome === 'finished';
  return passed ? { result: 'success' } : { result: 'failure', reason };
}

interface Log {
  header: EventOf<'session'>;
  events: SessionEvent[];
}

/** A session's and its children's, if they have not been deleted. From disk, since a child may have closed long ago. */
async function logsOf(session: string, library: Library): Promise<Log[]> {
  let reader: LogReader;
  try {
    reader = new LogReader(library.folderOf(session));
  } catch (error) {
    if (error instanceof InputError) return [];
    throw error;
  }
  const { events } = await reader.read();
  const children = events.flatMap((event) => (event.type === 'agent_spawned' ? [event.agent] : []));
  const theirs = await Promise.all(children.map((id) => logsOf(id, library)));
  return [{ header: reader.header, events }, ...theirs.flat()];
}

function voidGrade(logs: Log[]): Grade | undefined {
  const reason = logs.map(({ events }) => whyVoid(events)).find(Boolean);
  return reason ? { result: 'error', void: true, reason } : undefined;
}

function spendingOf({ header, events }: Log, models: ModelOverrides): Spending {
  const { turns, cost, plainTools } = events.reduce(
    (overview, event) => advanceOverview(overview, event, models),
    startOverview(header),
  );
  const usages = events.flatMap((event) => ('usage' in event && event.usage ? [event.usage] : []));
  if (plainTools && usages.some((usage) => totalInput(usage) === 0))
    return { turns, inputTokens: null, outputTokens: null, cost };
  return {
    turns,
    inputTokens: usages.reduce((sum, usage) => sum + totalInput(usage), 0),
    outputTokens: usages.reduce((sum, { output }) => sum + output, 0),
    cost,
  };
}

async function seeThrough(
  session: HeldSession,
  { task, halt, signal }: Attempt,
  library: Library,
): Promise<Grade & Pick<Attempted, 'cause'>> {
  const { journal } = session;
  const stop = (): void => session.handle({ type: 'stop' });
  let lostDesktop: SandboxError | undefined;
  async function check(command: string): Promise<Draft<'checked'>> {
    if (!session.closing) journal.append({ type: 'check_started' });
    const checked = await runTaskCheck(command, session.sandbox, signal);
    if (!session.closing) journal.append(checked);
    signal.throwIfAborted();
    if (checked.verdict.result === 'error') lostDesktop = new SandboxError(checked.verdict.reason);
    return checked;
  }

  if (halt.aborted) stop();
  halt.addEventListener('abort', stop);
  try {
    const ending = await session.ending;
    const graded = await grade(ending, {
      check: task.check === undefined ? undefined : check.bind(null, task.check),
      judged: journal.conversation.run.rules.judge !== '',
    });
    const voided = voidGrade(await logsOf(journal.header.id, library));
    if (!voided) return { ...graded, cause: ending.cause ?? lostDesktop };
    if (!session.closing) {
      const text = `This run is void in its sweep. ${voided.reason}`;
      journal.append({ type: 'notice', level: 'warning', text });
    }
    return voided;
  } finally {
    halt.removeEventListener('abort', stop);
    // A desktop that will not go changes nothing about the result, and the clean-up finds it.
    await session.close().catch(() => {});
  }
}

/** Runs a task once, in a desktop of its own. Whatever goes wrong with it is its result. */
export async function attemptTask(
  { library, sessions }: SessionKeeper,
  attempt: Attempt,
): Promise<Attempted> {
  const { task, settings, pins, pinsAttachments, models, signal, onStart } = attempt;
  const { attach, ...from } = startOf(task);
  let session: HeldSession | undefined;
  let graded: Grade & Pick<Attempted, 'cause'>;
  try {
    session = await sessions.start({
      task: task.instructions,
      settings,
      pins,
      inSweep: true,
      from,
      attach: filesAt(attach, pinsAttachments),
    });
    onStart(session);
    graded = await seeThrough(session, attempt, library);
  } catch (error) {
    await session?.close().catch(() => {});
    graded = signal.aborted
      ? { result: 'stopped' }
      : { result: 'error', reason: messageOf(error), cause: error };
  }
  const id = session?.journal.header.id;
  const logs = id ? await logsOf(id, library) : [];
  return { session: id, ...graded, ...totalSpending(logs.map((log) => spendingOf(log, models))) };
}

const INTERRUPTED: Grade = { result: 'stopped', reason: 'The sweep ended abruptly during this run.' };

/** An error counts as unfinished, since the log does not say whose fault it was. */
async function gradeFromLog(events: SessionEvent[], task: Task): Promise<Grade> {
  const ended = events.find((event) => event.type === 'run_ended');
  const checked = events.find((event) => event.type === 'checked');
  if (!ended || (task.check !== undefined && !checked)) return INTERRUPTED;
  const verdict = events.findLast((event) => event.type === 'verdict')?.verdict;
  const judged = events.some((event) => event.type === 'rules' && event.rules.judge);
  const graded = await grade({ ...ended, verdict }, { check: checked && (async () => checked), judged });
  return graded.result === 'error' ? { ...graded, retriable: true } : graded;
}

/** What came of an attempt whose process died before it saved the result. Undefined if its session is gone. */
export async function recoverAttempt(
  library: Library,
  session: string,
  { task, models }: Pick<Attempt, 'task' | 'models'>,
): Promise<Attempted | undefined> {
  const [whole, ...children] = await logsOf(session, library);
  if (!whole) return undefined;
  // What a person has done with the session since is no part of the sweep.
  const [, next] = whole.events.filter(({ type }) => type === 'run_started');
  const own = { ...whole, events: whole.events.slice(0, next && whole.events.indexOf(next)) };
  const logs = [own, ...children];
  const graded = await gradeFromLog(own.events, task);
  const voided = graded === INTERRUPTED ? undefined : voidGrade(logs);
  return { session, ...(voided ?? graded), ...totalSpending(logs.map((log) => spendingOf(log, models))) };
}
