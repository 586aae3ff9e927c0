import { type ReactNode, useId } from 'react';

interface SegmentsProps<Value extends string> {
  label: string;
  choices: readonly (readonly [value: Value, name: string])[];
  value: Value;
  onChange(value: Value): void;
}

export function Segments<Value extends string>({
  label,
  choices,
  value,
  onChange,
}: SegmentsProps<Value>): ReactNode {
  const group = useId();
  return (
    <div className="segments" role="radiogroup" aria-label={label}>
      {choices.map(([choice, name]) => (
        <label key={choice}>
          <input type="radio" name={group} checked={choice === value} onChange={() => onChange(choice)} />
          {name}
        </label>
      ))}
    </div>
  );
}
