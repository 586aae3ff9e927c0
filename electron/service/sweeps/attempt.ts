import type { Settings } from '#shared/app/settings';
import {
  type Grade,
  type Spending,
  type SweepRun,
  type Trial,
  totalSpending,
  whyVoid,
} from '#shared/app/sweep';
import { startOf, type Task } from '#shared/app/tasks';
import { messageOf } from '#shared/errors';
import type { Draft, EventOf, SessionEvent } from '#shared/log/events';
import { advanceOverview, startOverview } from '#shared/log/overview';
import { totalInput } from '#shared/models/cost';
import type { ModelOverrides } from '#shared/models/models';
import type { Ending } from '../../agent/run';
import { runCheck } from '../../sandbox/task-commands';
import { LogReader } from '../../store/log-reader';
import { loadSettings } from '../../store/settings';
import type { HeldSession } from '../held-session';
import type { Library } from '../library';
import type { Service } from '../service';

export interface Attempt {
  task: Task;
  /** They win over the task's own limits, judge and system prompt. */
  settings: Partial<Settings>;
  pins?: number[];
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

/** A session's and its children's. From disk, since a child may have been closed long before its parent. */
async function logsOf(session: string, library: Library): Promise<Log[]> {
  const reader = new LogReader(library.folderOf(session));
  const { events } = await reader.read();
  const children = events.flatMap((event) => (event.type === 'agent_spawned' ? [event.agent] : []));
  const theirs = await Promise.all(children.map((id) => logsOf(id, library)));
  return [{ header: reader.header, events }, ...theirs.flat()];
}

function spendingOf({ header, events }: Log, models: ModelOverrides): Spending {
  const { turns, cost } = events.reduce(
    (overview, event) => advanceOverview(overview, event, models),
    startOverview(header),
  );
  const usages = events.flatMap((event) => ('usage' in event && event.usage ? [event.usage] : []));
  return {
    turns,
    inputTokens: usages.reduce((sum, usage) => sum + totalInput(usage), 0),
    outputTokens: usages.reduce((sum, { output }) => sum + output, 0),
    cost,
  };
}

async function seeThrough(session: HeldSession, { task, signal }: Attempt, library: Library): Promise<Grade> {
  const { journal } = session;
  const stop = (): void => session.handle({ type: 'stop' });
  async function check(command: string): Promise<Draft<'checked'>> {
    if (!session.closing) journal.append({ type: 'check_started' });
    const checked = await runCheck(command, session.sandbox, signal);
    if (!session.closing) journal.append(checked);
    signal.throwIfAborted();
    return checked;
  }

  if (signal.aborted) stop();
  signal.addEventListener('abort', stop);
  try {
    const graded = await grade(await session.ending, {
      check: task.check === undefined ? undefined : check.bind(null, task.check),
      judged: journal.conversation.run.rules.judge !== '',
    });
    const logs = await logsOf(journal.header.id, library);
    const reason = logs.map(({ events }) => whyVoid(events)).find(Boolean);
    if (!reason) return graded;
    if (!session.closing)
      journal.append({ type: 'notice', level: 'warning', text: `This run is void in its sweep. ${reason}` });
    return { result: 'error', void: true, reason };
  } finally {
    signal.removeEventListener('abort', stop);
    await session.close();
  }
}

/** Runs a task once, in a desktop of its own. Whatever goes wrong with it is its result. */
export async function attemptTask(
  { home, library, sessions }: Service,
  attempt: Attempt,
): Promise<Attempted> {
  const { task, settings, pins, signal, onStart } = attempt;
  const { models, systemPrompt } = await loadSettings(home);
  let session: HeldSession | undefined;
  let graded: Grade;
  try {
    session = await sessions.start({
      task: task.instructions,
      settings: {
        ...task.limits,
        judge: task.judge ?? '',
        recall: task.recall,
        systemPrompt: task.system ?? systemPrompt,
        ...settings,
      },
      pins,
      inSweep: true,
      from: startOf(task),
    });
    onStart(session);
    graded = await seeThrough(session, attempt, library);
  } catch (error) {
    graded = signal.aborted ? { result: 'stopped' } : { result: 'error', reason: messageOf(error) };
  }
  if (!session) return { ...graded, ...totalSpending([]) };
  const { id } = session.journal.header;
  const { cause } = await session.ending;
  const spent = totalSpending((await logsOf(id, library)).map((log) => spendingOf(log, models)));
  return { session: id, ...graded, ...spent, cause };
}
