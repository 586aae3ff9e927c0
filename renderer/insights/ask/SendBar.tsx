import type { ReactNode } from 'react';
import { messageOf } from '#shared/errors';
import type { Forecast } from '#shared/forecast/forecast';
import { formatKeep } from '#shared/log/options';
import { otherModel } from '#shared/variant/edits';
import { describePrice, planAt, priceCeiling, sendsBlanks } from '#shared/variant/price';
import { whyTooManyTries } from '#shared/variant/repeats';
import { useApp } from '../../state/app';
import { report } from '../../state/link';
import { selectTurn } from '../../state/selection';
import { Switch } from '../../ui/forms/fields';
import { KEEPS } from '../../ui/forms/number-kinds';
import { ask, stopAsking } from './attempts';
import { canAskAsSent, clearChoice, keepsToAsk, REPEATS, useChanges, useQuestion } from './question';

interface SendBarProps {
  session: string;
  record: Forecast;
  isAsking: boolean;
  onAsk(): void;
}

/** The price of the question, or else why it cannot be sent. */
interface Quote {
  words: string;
  send?(): void;
}

function useQuote(session: string, record: Forecast): Quote {
  const question = useQuestion();
  const { pins, edits } = useChanges(session);
  const models = useApp((app) => app.settings.models);
  const keeps = keepsToAsk(question);
  const repeat = REPEATS.read(question.repeat);
  if (!keeps) return { words: `For another N, give ${KEEPS.expected}.` };
  if (!repeat) return { words: `For the repeats, give ${REPEATS.expected}.` };

  const own = question.asSent && canAskAsSent(record) ? [record] : [];
  const planned = [...own, ...keeps.map((keep) => planAt({ keep, ...(pins && { pins }) }, record))];
  if (planned.length === 0) return { words: 'Pick an N to see the price. No action is carried out.' };
  const blind = planned.find(sendsBlanks);
  const refusal = blind
    ? `N = ${formatKeep(blind.budget.keep)} would send blank images: the log lacks their pixels.`
    : whyTooManyTries(planned.length, repeat);
  if (refusal) return { words: refusal };

  const model = otherModel(record.turn.envelope.setup, edits, models) ?? record.model;
  const send = (): void => {
    // A running session would otherwise move on to its next turn before the answers are in.
    selectTurn(record.turn.number);
    // A second click must not pay twice.
    clearChoice();
    for (const plan of planned) report(ask(plan, { session, edits, repeat, price: model.price }));
  };
  try {
    const ceilings = planned.map((plan) => priceCeiling(plan, record, edits, models));
    return { words: describePrice(ceilings, repeat, model), send };
  } catch (error) {
    // The other model cannot take this turn.
    return { words: messageOf(error) };
  }
}

export function SendBar({ session, record, isAsking, onAsk }: SendBarProps): ReactNode {
  const { words, send } = useQuote(session, record);
  const asSent = useQuestion((question) => question.asSent);
  return (
    <div className="ask-send">
      <p className="hint" role="status">
        {words}
      </p>
      {canAskAsSent(record) && (
        <Switch label="As sent" on={asSent} onChange={(on) => useQuestion.setState({ asSent: on })} />
      )}
      {isAsking && (
        <button
          type="button"
          className="button small"
          onClick={() => report(stopAsking(session, record.turn.number))}
        >
          Cancel
        </button>
      )}
      <button
        type="button"
        className="button small primary"
        disabled={!send}
        onClick={() => {
          send?.();
          onAsk();
        }}
      >
        Ask
      </button>
    </div>
  );
}
