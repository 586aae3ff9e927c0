import type { ComponentProps, ReactNode } from 'react';

interface NumberInputProps extends Omit<ComponentProps<'input'>, 'onChange'> {
  initial: number;
  onChange(value: number): void;
}

/** Keeps what is typed as it is, and reports only valid numbers. Its form refuses to submit any other. */
export function NumberInput({ initial, onChange, ...attributes }: NumberInputProps): ReactNode {
  return (
    <input
      {...attributes}
      type="number"
      required
      defaultValue={initial}
      onChange={({ target }) => target.validity.valid && onChange(target.valueAsNumber)}
    />
  );
}
