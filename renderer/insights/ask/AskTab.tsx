import './ask.css';
import type { ReactNode } from 'react';
import type { SessionListing } from '#shared/app/contract';
import { formatKeep } from '#shared/log/options';
import { onlyClaude } from '#shared/models/makers';
import { isReachable } from '#shared/models/models';
import { screenshotSeen } from '#shared/plan/plan';
import { SAMENESS } from '#shared/variant/likeness';
import { isInferred } from '../../context/evidence';
import type { Plans } from '../../context/usePlans';
import { isForkable, openFork } from '../../fork/open';
import { useSelection } from '../../state/selection';
import { Empty } from '../../ui/PaneState';
import { ScriptedWarning } from '../request/BodyBar';
import { describeImages, nameOptions } from '../sending';
import { AnswerView, type Occasion } from './AnswerView';
import { AttemptCard, Holdings } from './AttemptCard';
import { useAsking } from './attempts';
import { EditBar } from './EditBar';
import { KeepChoices } from './KeepChoices';
import { SendBar } from './SendBar';

interface AskTabProps {
  session: SessionListing;
  plans: Plans;
  makeRoom(): void;
}

/** Sends the selected turn again, at other values of N or edited, and sets the answers beside the recorded one. */
export function AskTab({ session, plans, makeRoom }: AskTabProps): ReactNode {
  const { conversation, asSent } = plans;
  const turn = useSelection((selection) => selection.turn) ?? conversation.turns.length;
  const attempts = useAsking((asking) => asking.attempts).filter(
    ({ request }) => request.session === session.id && request.turn === turn,
  );
  const record = asSent[turn - 1];
  if (!record?.turn.request || record.turn.request.byHand)
    return <Empty title="Nothing to ask again">Select a turn that has been sent.</Empty>;
  if (!isReachable(record.model))
    return (
      <Empty title="Only Claude can be asked again">
        {onlyClaude(record.model.id)} The Request tab saves it at any N, for you to send.
      </Empty>
    );

  const { reply, failure, extent } = record.turn;
  const screen = screenshotSeen(conversation, { ...record, sent: [[1, extent.images]] });
  const occasion: Occasion = { session: session.id, screen: screen?.image, price: record.model.price };
  const canFork = isForkable(session);
  const isAsking = attempts.some(({ waitingSince }) => waitingSince !== undefined);
  const isAwaited = session.state === 'running' && turn === conversation.turns.length;
  const images = `${describeImages(record)}${isInferred(record.turn) ? ', inferred' : ''}`;
  return (
    <div className="tab-column ask">
      <div className="ask-question">
        <p>
          <strong>Turn {turn}</strong> <span className="hint">at N =</span>
        </p>
        <KeepChoices />
      </div>
      <EditBar session={session.id} record={record} />
      <SendBar session={session.id} record={record} isAsking={isAsking} onAsk={makeRoom} />
      {session.scripted && <ScriptedWarning />}
      <section className="ask-answers" aria-label="Answers">
        <article className="ask-card" aria-label="Recorded answer">
          <header>
            {/* Another agent has no N. */}
            {record.style.isOurs && <strong>N = {formatKeep(record.budget.keep)}</strong>}
            <span className="badge tone-neutral">Recorded</span>
          </header>
          <Holdings images={images} options={nameOptions(record)} />
          {reply ? (
            <AnswerView
              name={`Turn ${turn}, as recorded`}
              answer={reply}
              occasion={occasion}
              onFork={canFork ? () => openFork({ session: session.id, turn }) : undefined}
            />
          ) : (
            <p className="ask-blank">
              {failure ?? (isAwaited ? 'Waiting for the model’s reply…' : 'The log has no reply.')}
            </p>
          )}
        </article>
        {attempts.map((attempt) => (
          <AttemptCard
            key={attempt.id}
            attempt={attempt}
            recorded={reply}
            occasion={occasion}
            canFork={canFork}
          />
        ))}
      </section>
      {attempts.some(({ repeat }) => repeat > 1) && <p className="ask-usage ask-sameness">{SAMENESS}</p>}
    </div>
  );
}
