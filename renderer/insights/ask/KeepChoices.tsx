import type { FormEvent, ReactNode } from 'react';
import { formatKeep, type Keep } from '#shared/log/options';
import { NumberText } from '../../ui/forms/NumberField';
import { KEEPS } from '../../ui/forms/number-kinds';
import { keepsToAsk, toggleKeep, useQuestion } from './question';

const USUAL: Keep[] = [0, 1, 3, 10];

export function KeepChoices(): ReactNode {
  const { chosen, typed } = useQuestion();
  const numbers = [...new Set([...USUAL, ...chosen])].filter((keep) => keep !== 'all').sort((a, b) => a - b);

  function addTyped(event: FormEvent): void {
    event.preventDefault();
    const keeps = keepsToAsk(useQuestion.getState());
    if (keeps) useQuestion.setState({ chosen: keeps, typed: '' });
  }

  return (
    <form className="ask-choices" aria-label="Values of N to ask at" onSubmit={addTyped}>
      {[...numbers, 'all' as const].map((keep) => (
        <button
          key={keep}
          type="button"
          className="button small"
          aria-label={`N = ${formatKeep(keep)}`}
          aria-pressed={chosen.includes(keep)}
          onClick={() => toggleKeep(keep)}
        >
          {formatKeep(keep)}
        </button>
      ))}
      <NumberText
        aria-label="Another N"
        placeholder="Other"
        title="Enter makes room for one more"
        kind={KEEPS}
        text={typed}
        onText={(text) => useQuestion.setState({ typed: text })}
      />
    </form>
  );
}
