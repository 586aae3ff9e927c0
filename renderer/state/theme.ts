import { create } from 'zustand';
import { recall, remember } from './preferences';

export const THEMES = ['system', 'light', 'dark'] as const;
export type Theme = (typeof THEMES)[number];

export const useTheme = create<Theme>(() => THEMES.find((theme) => theme === recall('theme')) ?? 'system');

export function chooseTheme(theme: Theme): void {
  document.documentElement.dataset.theme = theme;
  remember('theme', theme);
  useTheme.setState(theme);
}
