import { type ReactNode, useId } from 'react';

interface SegmentsProps<Value extends string> {
  label: string;
  /** An icon is shown in place of the name. */
  choices: readonly (readonly [value: Value, name: string, icon?: ReactNode])[];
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
      {choices.map(([choice, name, icon]) => (
        <label key={choice} title={icon ? name : undefined}>
          <input
            type="radio"
            name={group}
            aria-label={icon ? name : undefined}
            checked={choice === value}
            onChange={() => onChange(choice)}
          />
          {icon ?? name}
        </label>
      ))}
    </div>
  );
}
