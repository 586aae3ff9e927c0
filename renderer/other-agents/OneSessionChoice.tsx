import type { ReactNode } from 'react';
import { Switch } from '../ui/forms/fields';

export function OneSessionChoice(choice: { on: boolean; onChange(on: boolean): void }): ReactNode {
  return (
    <Switch
      label="Take all requests as one session"
      hint="For an agent that writes a fresh prompt at each step."
      {...choice}
    />
  );
}
