import { memo, type ReactNode } from 'react';
import { symptomAt } from '#shared/findings/symptoms';
import type { ReplyBlock } from '#shared/log/content';
import { isByHand, startsAfresh, type Turn } from '#shared/log/transcript';
import { screenshotSeen } from '#shared/plan/plan';
import { ForkButton } from '../fork/ForkButton';
import { DepartureNotes } from '../replay/departures';
import { useApp } from '../state/app';
import { useConversation, useLog } from '../state/log';
import { selectTurn } from '../state/selection';
import { Problem } from '../ui/forms/fields';
import { Markdown } from '../ui/Markdown';
import { marksOf, Screenshot } from '../ui/Screenshot';
import { UnknownBlock } from './Attachments';
import { Messages } from './Messages';
import { Remarks } from './Remarks';
import { Steps } from './Steps';

interface TurnEntryProps {
  session: string;
  number: number;
  selected: boolean;
}

export const TurnEntry = memo(function TurnEntry({ session, number, selected }: TurnEntryProps): ReactNode {
  const conversation = useConversation();
  const turn = conversation.turns[number - 1];
  if (!turn?.request) return null;
  const { remarks, earlyRemarks = 0 } = turn;
  const byHand = isByHand(turn);
  const symptom = symptomAt(conversation, number);
  const marks = byHand ? [] : marksOf(turn);
  const seen = marks.length > 0 ? screenshotSeen(conversation, turn.request) : undefined;
  return (
    <div className="entry">
      {number === 1 && <Remarks remarks={conversation.transcript.prologue} />}
      {!byHand && <Messages messages={turn.messages} isFresh={startsAfresh(conversation.turns, turn)} />}
      <Remarks remarks={remarks.slice(0, earlyRemarks)} />
      {/* biome-ignore lint/a11y/useKeyWithClickEvents: the heading's button serves the keyboard, and its click bubbles here */}
      <article className="turn" aria-current={selected} onClick={() => selectTurn(number)}>
        <div className="turn-words">
          <div className="turn-heading">
            <button type="button" className="turn-number">
              Turn {number}
            </button>
            {byHand ? (
              <span className="hint">by hand, not sent</span>
            ) : (
              <ForkButton session={session} turn={number} />
            )}
          </div>
          <Reply turn={turn} />
        </div>
        {seen && (
          <Screenshot
            session={session}
            image={seen.image.ref}
            absence={seen.image.absence}
            variant="thumbnail"
            label={`Where the model pointed in turn ${number}`}
            marks={marks}
          />
        )}
        <Steps steps={turn.steps} showsAll={byHand} />
      </article>
      {symptom && <p className="note tone-warning">{symptom.detail}</p>}
      <DepartureNotes session={session} turn={turn} />
      <Remarks remarks={remarks.slice(earlyRemarks)} told={turn.failure} />
    </div>
  );
});

function Reply({ turn: { number, reply, failure } }: { turn: Turn }): ReactNode {
  const newest = useLog((log) => log.conversation.turns.length === number);
  const isOtherAgent = useLog((log) => log.origin !== undefined);
  const session = useLog((log) => log.session);
  const isRecording = useApp((app) =>
    app.sessions.some(({ id, state }) => id === session && state === 'running'),
  );
  if (failure !== undefined) return <Problem text={`No reply. ${failure}`} />;
  if (!reply && isOtherAgent && isRecording && newest)
    return <p className="hint pulsing">Waiting for the reply…</p>;
  if (!reply && isOtherAgent) return <p className="hint">The log has no reply to this request.</p>;
  if (!reply) return newest ? <Streaming /> : <p className="hint">No reply.</p>;
  return (
    <>
      {reply.content.map((block, index) => (
        <Block key={index} block={block} />
      ))}
      {reply.content.length === 0 && <p className="hint">The reply was empty.</p>}
      {reply.discarded && (
        <p className="note tone-warning">
          This reply ended with “{reply.stopReason}”, so none of it was run.
        </p>
      )}
    </>
  );
}

function Block({ block }: { block: ReplyBlock }): ReactNode {
  if (block.type === 'text') return <Markdown text={block.text} />;
  if (block.type === 'thinking') return <Thinking text={block.thinking} />;
  if (block.type === 'redacted_thinking') return <Thinking text="Thinking, encrypted by the API." />;
  return block.type === 'other' ? <UnknownBlock block={block.block} /> : null;
}

function Thinking({ text }: { text: string }): ReactNode {
  if (text.trim() === '') return null;
  return (
    <div className="thinking" title="A summary of the model’s thinking">
      <Markdown text={text} />
    </div>
  );
}

/** The reply as it arrives. Nothing else is drawn again for each piece of it. */
function Streaming(): ReactNode {
  const activity = useLog((log) => (log.activity?.kind === 'replying' ? log.activity : undefined));
  // The tail then says what is awaited.
  const isDelayed = useLog((log) => log.delay !== undefined);
  return (
    <>
      {activity && <Thinking text={activity.thinking} />}
      {activity?.text ? (
        <Markdown text={activity.text} />
      ) : (
        !isDelayed && <p className="hint pulsing">Waiting for the model…</p>
      )}
    </>
  );
}
