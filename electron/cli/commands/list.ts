import type { Command } from 'commander';
import { oneLine } from '#shared/format';
import { describeCost, isQuiet, originalOf, type SessionOverview } from '#shared/log/overview';
import { Library } from '../../service/stored/library';
import { findHome } from '../../store/home';
import { loadSettings } from '../../store/settings';
import { jsonOption } from '../options/common';
import { type Column, jsonArray, note, printPieces, printTable } from '../output';

function statusOf(overview: SessionOverview): string {
  const { state, outcome, origin } = overview;
  if (origin?.via === 'proxy' && state === 'running')
    return isQuiet(overview, Date.now()) ? 'quiet' : 'recording';
  if (overview.awaitsTask && outcome !== 'failed') return 'no_task';
  return outcome ?? state;
}

function describeStatus(session: SessionOverview): string {
  if (statusOf(session) === 'no_task') return 'no task';
  if (session.awaitsCheck) return 'not yet checked';
  if (session.check?.result === 'fail') return 'failed its check';
  if (session.check?.result === 'pass') return 'passed its check';
  if (session.check?.result === 'error') return 'not checked';
  return statusOf(session);
}

function describeRun(session: SessionOverview): string {
  if (!session.scripted) return describeStatus(session);
  return session.check ? `scripted, ${describeStatus(session)}` : 'scripted';
}

const COLUMNS: Column<SessionOverview>[] = [
  { title: 'Session', cell: ({ id }) => id },
  { title: 'Status', cell: describeRun },
  { title: 'Turns', align: 'right', cell: ({ turns }) => String(turns) },
  { title: 'Cost', align: 'right', cell: (session) => describeCost(session) ?? '' },
  {
    title: 'Task',
    cell: ({ title, fork }) => (fork ? `Fork of ${fork.session} at turn ${fork.turn}` : oneLine(title, 60)),
  },
];

function toJson(overview: SessionOverview): object {
  const { id, state, turns, cost, model, task, title, parent, verdict, scripted, createdAt } = overview;
  const created = new Date(createdAt).toISOString();
  return {
    session: id,
    status: statusOf(overview),
    state,
    turns,
    cost,
    estimatedCost: overview.estimatedCost,
    model,
    task,
    title,
    parent,
    fork: overview.fork,
    verdict,
    check: overview.check,
    scripted,
    created,
  };
}

/** Each fork follows its original, where that is still there. */
function withForksUnder(sessions: SessionOverview[]): SessionOverview[] {
  const forks = new Set(sessions.filter((session) => originalOf(session, sessions)));
  const withForks = (session: SessionOverview): SessionOverview[] => [
    session,
    ...[...forks].filter(({ fork }) => fork?.session === session.id).flatMap(withForks),
  ];
  return sessions.filter((session) => !forks.has(session)).flatMap(withForks);
}

async function list({ json }: { json?: boolean }): Promise<void> {
  const home = findHome();
  const { sessions, problems } = await new Library(home).list((await loadSettings(home)).models);
  for (const problem of problems) note(`warning: ${problem}`);
  if (json) await printPieces(jsonArray(sessions, (session) => JSON.stringify(toJson(session)), '\n'));
  else await printTable(COLUMNS, withForksUnder(sessions));
}

export function addList(program: Command): void {
  program.command('list').description('list sessions, newest first').addOption(jsonOption()).action(list);
}
