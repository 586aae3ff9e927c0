import { type ReactNode, useState } from 'react';
import type { Answer } from '#shared/app/contract';
import { formatCount, formatDollars, plural } from '#shared/format';
import { type Image, textOf } from '#shared/log/content';
import { costOf, totalInput } from '#shared/models/cost';
import type { Price } from '#shared/models/models';
import { describeCall, pointerMark } from '#shared/tools/calls';
import { callsIn } from '#shared/variant/likeness';
import { Markdown } from '../../ui/Markdown';
import { Screenshot } from '../../ui/Screenshot';
import { WholeAnswer } from './WholeAnswer';

const USUAL_STOPS = ['tool_use', 'end_turn'];

/** Where an answer was given. */
export interface Occasion {
  session: string;
  /** The screen at the time, whether or not it was sent. */
  screen: Image | undefined;
  /** Of the model that answered. */
  price: Price | null;
}

interface AnswerViewProps {
  name: string;
  answer: Answer;
  occasion: Occasion;
  /** Absent where the session cannot be forked. */
  onFork?(): void;
}

export function AnswerView({ name, answer, occasion, onFork }: AnswerViewProps): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const { content, usage, stopReason, explanation, droppedThinking } = answer;
  const { session, screen, price } = occasion;
  const calls = callsIn(content);
  const words = textOf(content);
  return (
    <>
      {screen && (
        <Screenshot
          session={session}
          image={screen.ref}
          absence={screen.absence}
          variant="full"
          label="The screen at that turn, sent or not, with this answer's clicks"
          marks={calls.flatMap((call) => pointerMark(call) ?? [])}
        />
      )}
      <div className="ask-actions">
        {calls.map((call) => (
          <code key={call.id}>{describeCall(call)}</code>
        ))}
        {calls.length === 0 && <code>no action</code>}
      </div>
      {content.length > 0 && (
        <button type="button" className="link" onClick={() => setOpen(true)}>
          Whole answer
        </button>
      )}
      {onFork && (
        <button type="button" className="link" onClick={onFork}>
          Fork from here
        </button>
      )}
      {isOpen && <WholeAnswer title={name} content={content} onClose={() => setOpen(false)} />}
      {totalInput(usage) > 0 ? (
        <div className="ask-usage">
          <p>
            {price && <strong>{formatDollars(costOf(usage, price))} · </strong>}
            {formatCount(usage.output)} tokens out
          </p>
          <p>
            {formatCount(totalInput(usage))} in, {formatCount(usage.cacheRead)} cached
          </p>
          {droppedThinking ? <p>{plural(droppedThinking, 'thought')} lost</p> : null}
        </div>
      ) : (
        <p className="ask-usage">No usage was reported</p>
      )}
      {!USUAL_STOPS.includes(stopReason) && (
        <p className="note tone-warning">
          The reply stopped with {stopReason}. {explanation}
        </p>
      )}
      {words && <Markdown text={words} />}
    </>
  );
}
