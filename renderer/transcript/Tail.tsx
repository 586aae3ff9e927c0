import type { ReactNode } from 'react';
import type { Activity, SessionListing } from '#shared/app/contract';
import { useConversation, useLog } from '../state/log';
import { useNow } from '../ui/hooks';
import { Empty, Failure, Loading } from '../ui/PaneState';
import { Messages } from './Messages';
import { Remarks } from './Remarks';

/** What follows the last turn: messages that no request has taken yet, and any trouble. */
export function Tail({ session }: { session: SessionListing }): ReactNode {
  const conversation = useConversation();
  const hasNext = useLog((log) => log.setup !== undefined);
  const isOtherAgent = useLog((log) => log.origin !== undefined);
  const problems = useLog((log) => log.problems);
  const retry = useLog(({ activity }) => (activity?.kind === 'retrying' ? activity : undefined));
  const waiting = hasNext && !session.awaitsTask ? conversation.next.messages : [];
  const explained = conversation.turns.at(-1)?.failure === retry?.reason;
  return (
    <div className="entry tail">
      <Messages messages={waiting} />
      {waiting.length > 0 && (
        <p className="hint waiting">
          {isOtherAgent ? 'After the last request in the log' : 'Goes with the next request'}
        </p>
      )}
      {conversation.turns.length === 0 && <Remarks remarks={conversation.transcript.prologue} />}
      {conversation.turns.length === 0 && <NoTurns session={session} />}
      <Errand />
      {retry && <Retrying reason={explained ? '' : `${retry.reason} `} until={retry.until} />}
      {problems.length > 0 && (
        <p className="note tone-warning">
          <strong>Part of the log cannot be read.</strong>
          {`\n${problems.join('\n')}`}
        </p>
      )}
    </div>
  );
}

const ERRANDS: Partial<Record<Activity['kind'], string>> = {
  judging: 'Asking the judge…',
  summarising: 'Summarising the session so far…',
};

/** A long wait, or a model call that is no turn. */
function Errand(): ReactNode {
  const errand = useLog(({ activity, delay }) => delay ?? (activity && ERRANDS[activity.kind]));
  return errand && <p className="hint pulsing">{errand}</p>;
}

function Retrying({ reason, until }: { reason: string; until: number }): ReactNode {
  const seconds = Math.ceil((until - useNow()) / 1000);
  return (
    <p className="note tone-warning">
      {reason}
      {seconds > 0 ? `Trying again in ${seconds} s.` : 'Trying again…'}
    </p>
  );
}

function awaited({ origin, awaitsTask }: SessionListing): string {
  if (awaitsTask) return 'Opening the desktop…';
  return origin ? 'Waiting for the agent’s first request…' : 'Waiting for the first turn…';
}

function nextStepFor({ readOnly, replay, awaitsTask, hasDesktop }: SessionListing): string | undefined {
  if (awaitsTask && !readOnly)
    return hasDesktop
      ? 'The desktop is open as it stands. Take over to look.'
      : 'Open the desktop to try again.';
  if (replay) return 'Replay the recording again to start over.';
  return readOnly ? undefined : 'Continue, or send a message, to try again.';
}

/** Stands where the turns will be. What went wrong, if anything did, is told just above it. */
function NoTurns({ session }: { session: SessionListing }): ReactNode {
  const { state, outcome, origin, paused } = session;
  if (session.awaitsTask && state !== 'running' && outcome !== 'failed')
    return (
      <Empty title="No task yet">
        {state === 'closed'
          ? 'The desktop is closed. Open it again, or give it a task.'
          : 'Arrange the desktop and give it a task, or call a tool to see what a model would get.'}
      </Empty>
    );
  if (paused) return <Empty title="Paused before the first turn">Resume or step to go on.</Empty>;
  if (state === 'running') return <Loading>{awaited(session)}</Loading>;
  if (outcome === 'failed') return <Failure title="No turn was taken">{nextStepFor(session)}</Failure>;
  return <Empty title="No turns">{origin ? 'This log holds no request.' : nextStepFor(session)}</Empty>;
}
