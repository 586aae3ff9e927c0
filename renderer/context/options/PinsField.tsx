import type { ReactNode } from 'react';
import { plural } from '#shared/format';
import { Field } from '../../ui/forms/fields';

interface PinsFieldProps {
  /** How many there are to choose from. */
  images: number;
  text: string;
  onText(text: string): void;
}

/** Pins as typed numbers, for a dialog that has no tiles to click. */
export function PinsField({ images, text, onText }: PinsFieldProps): ReactNode {
  return (
    <Field label="Pinned images" hint={`Of ${plural(images, 'image')}. They count towards N.`}>
      {(control) => (
        <input
          {...control}
          autoComplete="off"
          placeholder="Such as 2, 5"
          value={text}
          onChange={(event) => onText(event.target.value)}
        />
      )}
    </Field>
  );
}
