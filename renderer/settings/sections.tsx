import type { ReactNode } from 'react';
import { flushSync } from 'react-dom';
import { chooseTheme, THEMES, type Theme, useTheme } from '../state/preferences';
import { SegmentsField } from '../ui/forms/fields';

export const SECTIONS = [
  ['model', 'Model'],
  ['sessions', 'Sessions'],
  ['desktop', 'Desktop'],
  ['appearance', 'Appearance'],
] as const;
export type SectionName = (typeof SECTIONS)[number][0];

export interface Shown {
  section: SectionName;
  show(section: SectionName): void;
}

interface SectionProps {
  name: SectionName;
  shown: Shown;
  children: ReactNode;
}

/** Hidden and not unmounted, since Save saves every section. One with a bad field shows itself. */
export function Section({ name, shown, children }: SectionProps): ReactNode {
  return (
    <div
      className="form settings-section"
      hidden={name !== shown.section}
      onInvalid={() => flushSync(() => shown.show(name))}
    >
      {children}
    </div>
  );
}

const NAMES: Record<Theme, string> = { system: 'System', light: 'Light', dark: 'Dark' };
const CHOICES = THEMES.map((theme) => [theme, NAMES[theme]] as const);

export function ThemeField(): ReactNode {
  return (
    <SegmentsField
      label="Theme"
      choices={CHOICES}
      value={useTheme()}
      onChange={chooseTheme}
      hint="It applies at once."
    />
  );
}
