import { type ReactNode, useState } from 'react';
import type { Answer } from '#shared/app/contract';
import { formatKeep } from '#shared/log/options';
import { type Likeness, likenessOf, NEARBY } from '#shared/variant/likeness';
import { openFork } from '../../fork/open';
import { Problem } from '../../ui/forms/fields';
import { useNow } from '../../ui/hooks';
import { AnswerView, type Occasion } from './AnswerView';
import { type Attempt, dismiss } from './attempts';
import { nameEdits } from './question';
import { Tally } from './Tally';

/** How long an answer may take before its card says what it waits for. */
const PATIENCE_SECONDS = 3;

const VERDICTS: Record<Likeness, { label: string; tone: string; meaning: string }> = {
  same: {
    label: 'Same',
    tone: 'good',
    meaning: 'The same actions as the recorded answer. The words are not compared',
  },
  nearby: {
    label: 'Near',
    tone: 'good',
    meaning: `The same actions as the recorded answer, within ${NEARBY} px`,
  },
  silent: {
    label: 'No action',
    tone: 'neutral',
    meaning: 'Neither this nor the recorded answer takes an action. The words are not compared',
  },
  different: { label: 'Different', tone: 'warning', meaning: 'Other actions than the recorded answer' },
};

interface AttemptCardProps {
  attempt: Attempt;
  recorded: Answer | undefined;
  occasion: Occasion;
  canFork: boolean;
}

export function AttemptCard({ attempt, recorded, occasion, canFork }: AttemptCardProps): ReactNode {
  const { id, request, holds, price, repeat, tries, waitingSince } = attempt;
  const { edits = {}, ...place } = request;
  const [picked, pick] = useState<number>();
  const firstAnswer = tries.findIndex(({ state }) => state === 'answered');
  const shown = picked ?? Math.max(0, firstAnswer);
  const outcome = tries[shown];
  const title = request.budget ? `N = ${formatKeep(request.budget.keep)}` : 'As sent';
  const answered = outcome?.state === 'answered' ? outcome : undefined;
  // One answer's badge would pass for the verdict on them all.
  const verdict =
    repeat === 1 && answered && recorded && VERDICTS[likenessOf(answered.answer.content, recorded.content)];
  return (
    <article className="ask-card" aria-label={`Answer at ${title}`}>
      <header>
        <strong>{title}</strong>
        {verdict && (
          <span className={`badge tone-${verdict.tone}`} title={verdict.meaning}>
            {verdict.label}
          </span>
        )}
        {repeat > 1 && (
          <span className="badge tone-neutral">
            {tries.length < repeat ? `${tries.length}/${repeat}` : repeat} tries
          </span>
        )}
        {waitingSince === undefined && (
          <button type="button" aria-label="Dismiss" title="Dismiss" onClick={() => dismiss(id)}>
            ×
          </button>
        )}
      </header>
      <Holdings {...holds} edits={nameEdits(edits)} />
      {repeat > 1 && tries.length > 0 && (
        <Tally attempt={attempt} recorded={recorded} shown={shown} onShow={pick} />
      )}
      {!outcome && waitingSince !== undefined && <Waiting since={waitingSince} />}
      {outcome?.state === 'cancelled' && <p className="ask-blank">Cancelled. It may still be billed.</p>}
      {outcome?.state === 'failed' && <Problem text={outcome.problem} />}
      {answered && (
        <AnswerView
          name={`Turn ${request.turn}, asked again at ${title}`}
          answer={answered.answer}
          occasion={{ ...occasion, price }}
          onFork={canFork ? () => openFork({ ...place, ...edits, answer: answered.answer }) : undefined}
        />
      )}
      {answered?.warnings[0] && <p className="note tone-warning">{answered.warnings.join('\n')}</p>}
    </article>
  );
}

export function Holdings({
  images,
  options,
  edits = [],
}: Attempt['holds'] & { edits?: string[] }): ReactNode {
  return (
    <div className="ask-holdings">
      <p>{images}</p>
      <p>{options}</p>
      {edits.map((edit) => (
        <p key={edit} className="truncated" title={edit}>
          {edit}
        </p>
      ))}
    </div>
  );
}

function Waiting({ since }: { since: number }): ReactNode {
  const seconds = Math.floor((useNow() - since) / 1000);
  if (seconds < PATIENCE_SECONDS) return <p className="ask-blank pulsing">Asking…</p>;
  return <p className="ask-blank">Waiting for the model’s reply: {seconds}&nbsp;s</p>;
}
