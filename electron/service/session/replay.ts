import { InputError } from '#shared/errors';
import type { Draft } from '#shared/log/events';
import { NO_TASK_TITLE } from '#shared/log/overview';
import { planReplay } from '#shared/replay/steps';
import type { Recorded } from '../../agent/replay/replayer';
import type { Command } from '../../store/inbox';
import type { Header } from '../../store/journal';
import type { SealedReach } from './network';

export const NO_MODEL =
  'This is a replay, so there is no model to message or continue. Replay the recording again, or start a new session.';

const FOR_A_MODEL: Command['type'][] = ['send', 'tell', 'summarise', 'judge', 'budget'];

export function checkReplayCommand({ type }: Command): void {
  if (FOR_A_MODEL.includes(type)) throw new InputError(NO_MODEL);
}

/** How the log of a replay begins. Throws if the session cannot be replayed. */
export function openingOfReplay(
  session: string,
  { conversation }: Recorded,
  reach: SealedReach,
): { header: Header; opening: Draft[] } {
  const { refusal, screenshots } = planReplay(conversation);
  const recorded = conversation.header;
  const [first] = conversation.turns;
  if (refusal || !recorded || !first) throw new InputError(refusal);
  const { task } = conversation;
  const { sandbox = recorded.sandbox } = conversation.run;
  const title =
    conversation.events.findLast((event) => event.type === 'renamed')?.title ?? (task || NO_TASK_TITLE);
  return {
    header: {
      task,
      sandbox: { ...sandbox, ...reach },
      replay: { session, screenshots },
    },
    opening: [first.envelope.setup, { type: 'renamed', title: `Replay: ${title}` }],
  };
}
