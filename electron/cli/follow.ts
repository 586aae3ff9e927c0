import { messageOf } from '#shared/errors';
import { plural } from '#shared/format';
import { reachesOut } from '#shared/network/reach';
import type { Ending } from '../agent/run';
import { patiently } from '../patience';
import { POD_DAYS, removalCommand } from '../sandbox/backend';
import type { Service } from '../service/service';
import type { Closing, HeldSession } from '../service/session/held-session';
import type { Sessions } from '../service/sessions';
import { attendToDeparture, type DepartureFlags } from './departure';
import { EXIT, note, print, printJson } from './output';
import { noteActivity, noteEvent } from './progress';
import { exitSoon } from './signals';

const CLOSE_DEADLINE_MS = 20_000;

export const IDLE_JUDGE_EVERY =
  'warning: --judge-every does nothing without a condition to judge. Give one with --judge TEXT.';

/** How the saving of files went at the end of a run. */
export interface Saving {
  saved: string[];
  failed: boolean;
  /** Whether the desktop has files that were asked for and not saved. It is kept then. */
  leftBehind: boolean;
}

export interface FollowOptions extends DepartureFlags {
  saveFiles?(session: string): Promise<Saving>;
  keepSandbox?: boolean;
  json?: boolean;
}

/** Tells whether the session closed. The result is worth printing either way. */
async function close(session: HeldSession, closing: Closing): Promise<boolean> {
  const timedOut = (): Error =>
    new Error('The desktop did not close in time. `afterimage doctor` lists it if it is still there.');
  const onSlow = (isSlow: boolean): void => {
    if (isSlow) note('Waiting for the desktop to close. Ctrl+C, pressed twice, quits at once.');
  };
  try {
    await patiently({ deadlineMs: CLOSE_DEADLINE_MS, timedOut, onSlow }, () => session.close(closing));
    return true;
  } catch (error) {
    note(`error: ${messageOf(error)}`);
    exitSoon();
    return false;
  }
}

/** Reports on a session's run until it ends or is `interrupted`, and closes it. */
export async function seeThrough(
  sessions: Sessions,
  session: HeldSession,
  interrupted: Promise<void>,
  { saveFiles, ...flags }: FollowOptions,
): Promise<Ending & { container?: string; closed: boolean; saving?: Saving }> {
  const { header, conversation } = session.journal;
  note(`Session ${header.id}`);
  session.journal.onEvent((event) => noteEvent(event, conversation));
  attendToDeparture(session, flags);
  sessions.on('activity', (id) => id === header.id && noteActivity(session.activity));
  void interrupted.then(() => session.handle({ type: 'stop' }));
  if (!saveFiles) session.stopping?.addEventListener('abort', exitSoon);

  const ending = await session.ending;
  const saving = await saveFiles?.(header.id);
  const keepSandbox = flags.keepSandbox || saving?.leftBehind;
  const kept = keepSandbox && !session.closing ? session.sandbox : undefined;
  if (ending.reason) note(ending.reason);
  const closed = await close(session, { keepSandbox, spareRevived: ending.outcome === 'failed' });
  if (kept) {
    const limit = kept.backend.cluster ? `, until it is ${POD_DAYS} days old` : '';
    note(`The desktop is still running${limit}. Remove it with: ${removalCommand(kept.backend, kept.id)}`);
  }
  return { ...ending, container: kept?.id, closed, saving };
}

/** What `resume` needs after this ending, or undefined if there is nothing to resume. */
function flagsToGoOn({ journal, isDeleted }: HeldSession, { outcome, verdict }: Ending): string | undefined {
  const { isRebuildDue, container, sandbox } = journal.conversation.run;
  if (isDeleted || (isRebuildDue && container && reachesOut(sandbox))) return undefined;
  if (outcome === 'finished') return verdict?.result === 'error' ? ' --judge-again' : undefined;
  if (outcome === 'context_full') return ' --from-summary';
  return outcome === 'failed' && !container ? ' [--network off] [--image NAME]' : '';
}

/** Sees a model's run through, and prints the result. */
export async function follow(
  sessions: Sessions,
  session: HeldSession,
  interrupted: Promise<void>,
  options: FollowOptions,
): Promise<void> {
  const { header, conversation } = session.journal;
  const { closed, container, saving, ...ending } = await seeThrough(sessions, session, interrupted, options);
  const { outcome, reason, verdict } = ending;
  const flags = flagsToGoOn(session, ending);
  if (flags !== undefined) note(`To go on: afterimage resume ${header.id}${flags}`);

  const turns = conversation.turns.length;
  const agents = conversation.run.children.length > 0 ? conversation.run.children : undefined;
  if (agents) note(`Its child agents, whose turns and cost \`afterimage list\` shows: ${agents.join(', ')}`);
  if (options.json)
    printJson({
      session: header.id,
      status: outcome,
      turns,
      reason,
      verdict,
      container,
      agents,
      saved: saving?.saved,
    });
  else
    print(
      `${header.id}: ${outcome} after ${plural(turns, 'turn')}${verdict ? `, judged: ${verdict.result}` : ''}`,
    );
  const succeeded = verdict ? verdict.result === 'pass' : outcome === 'finished';
  process.exitCode = succeeded && closed && !saving?.failed ? EXIT.ok : EXIT.failed;
}

/** Serves the app, opening on the overview, for as long as `work` takes. */
export async function withMonitor(service: Service, work: () => Promise<void>): Promise<void> {
  const { startWebServer } = await import('../web/server');
  service.focus = 'monitor';
  const server = await startWebServer(service);
  note(`Monitor: ${server.url}`);
  try {
    await work();
  } finally {
    await server.close();
    // The window may have started sessions of its own.
    await service.dispose();
  }
}
