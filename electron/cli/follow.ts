import { plural } from '#shared/format';
import type { HeldSession } from '../service/held-session';
import type { Sessions } from '../service/sessions';
import { EXIT, note, print, printJson } from './output';
import { noteActivity, noteEvent } from './progress';

export interface FollowOptions {
  keepSandbox?: boolean;
  json?: boolean;
}

/** Reports on a session's run until it ends or is `interrupted`, closes it, and prints the result. */
export async function follow(
  sessions: Sessions,
  session: HeldSession,
  interrupted: Promise<void>,
  { keepSandbox, json }: FollowOptions,
): Promise<void> {
  const { header, conversation } = session.journal;
  note(`Session ${header.id}`);
  session.journal.onEvent((event) => noteEvent(event, conversation));
  sessions.on('activity', (id) => id === header.id && noteActivity(session.activity));
  void interrupted.then(() => session.handle({ type: 'stop' }));

  const { outcome, reason, verdict } = await session.ending;
  const container = keepSandbox ? session.sandbox?.id : undefined;
  if (reason) note(reason);
  await session.close({ keepSandbox });
  if (container) note(`The desktop is still running. Remove it with: docker rm -f ${container.slice(0, 12)}`);
  if (outcome !== 'finished')
    note(`To go on: afterimage resume ${header.id}${outcome === 'context_full' ? ' --from-summary' : ''}`);

  const turns = conversation.turns.length;
  const agents = conversation.children.length > 0 ? conversation.children : undefined;
  if (agents) note(`Its child agents, whose turns and cost \`afterimage list\` shows: ${agents.join(', ')}`);
  if (json) printJson({ session: header.id, status: outcome, turns, reason, verdict, container, agents });
  else
    print(
      `${header.id}: ${outcome} after ${plural(turns, 'turn')}${verdict ? `, judged: ${verdict.result}` : ''}`,
    );
  const succeeded = verdict ? verdict.result === 'pass' : outcome === 'finished';
  process.exitCode = succeeded ? EXIT.ok : EXIT.failed;
}
