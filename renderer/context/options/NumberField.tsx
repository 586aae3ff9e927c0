import { type ReactNode, useState } from 'react';

interface NumberFieldProps {
  label: string;
  value: number;
  max: number;
  disabled?: boolean;
  onChange(value: number): void;
  onFinish?(): void;
}

/** A whole number from 1 to `max`. Each valid keystroke is a change; Enter or leaving finishes. */
export function NumberField({
  label,
  value,
  max,
  disabled,
  onChange,
  onFinish,
}: NumberFieldProps): ReactNode {
  const [typed, setTyped] = useState<string>();
  const isValid = (text: string): boolean => /^[1-9]\d*$/.test(text) && Number(text) <= max;
  const refused = typed !== undefined && !isValid(typed);

  function edit(text: string): void {
    setTyped(text);
    if (isValid(text)) onChange(Number(text));
  }

  function finish(): void {
    setTyped(undefined);
    onFinish?.();
  }

  return (
    <span className="number-field">
      <label>
        {label}
        <input
          type="number"
          min={1}
          max={max}
          disabled={disabled}
          aria-invalid={refused}
          value={typed ?? value}
          onChange={(event) => edit(event.target.value)}
          onKeyDown={({ key }) => key === 'Enter' && !refused && finish()}
          onBlur={finish}
        />
      </label>
      {refused && (
        <span className="hint refusal" role="alert">
          1 to {max}
        </span>
      )}
    </span>
  );
}
