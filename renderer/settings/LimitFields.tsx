import type { ReactNode } from 'react';
import type { Rules } from '#shared/log/rules';
import { Field, NumberInput } from '../ui/forms/fields';

export type Limits = Pick<Rules, 'maxTurns' | 'maxMinutes' | 'maxCost'>;

const LIMITS = [
  { name: 'maxTurns', label: 'Turn limit', min: 1, step: 1 },
  { name: 'maxMinutes', label: 'Time limit, minutes', min: 0.01, step: 'any' },
  { name: 'maxCost', label: 'Spend limit, $', min: 0.001, step: 'any' },
] as const;

interface LimitFieldsProps {
  limits: Limits;
  /** Whether the model has a price, without which no spend can be counted. */
  isPriced?: boolean;
  onChange(changes: Partial<Limits>): void;
}

export function LimitFields({ limits, isPriced = true, onChange }: LimitFieldsProps): ReactNode {
  return (
    <div className="limit-fields">
      {LIMITS.map(({ name, label, ...range }) => (
        <Field key={name} label={label}>
          {(control) => (
            <NumberInput
              {...control}
              {...range}
              initial={limits[name]}
              onChange={(value) => onChange({ [name]: value })}
            />
          )}
        </Field>
      ))}
      <p className="hint">
        {isPriced
          ? 'A run stops at the first that it reaches. Continue counts afresh.'
          : 'The spend limit does not hold for a model with no price.'}
      </p>
    </div>
  );
}
