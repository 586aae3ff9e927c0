import type { ReactNode } from 'react';
import { chooseTheme, THEMES, type Theme, useTheme } from '../state/theme';
import { Icon } from '../ui/Icon';
import { Segments } from '../ui/Segments';

const NAMES: Record<Theme, string> = { system: 'System', light: 'Light', dark: 'Dark' };
const CHOICES = THEMES.map((theme) => [theme, NAMES[theme], <Icon key={theme} name={theme} />] as const);

export function ThemePicker(): ReactNode {
  return (
    <div className="theme-picker">
      <span aria-hidden="true">Theme</span>
      <Segments label="Theme" choices={CHOICES} value={useTheme()} onChange={chooseTheme} />
    </div>
  );
}
