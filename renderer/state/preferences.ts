import { create } from 'zustand';

type Preference = 'theme' | 'tab' | 'tour' | 'single-keys' | `${string}-size`;

const YEAR_IN_SECONDS = 365 * 24 * 3600;

/** A served page has another port at each launch, and so another localStorage. Cookies ignore the port. */
const IS_SERVED = location.protocol === 'http:';

export function remembered(preference: Preference): string | undefined {
  const name = `afterimage.${preference}`;
  if (!IS_SERVED) return localStorage.getItem(name) ?? undefined;
  const cookie = document.cookie.split('; ').find((each) => each.startsWith(`${name}=`));
  return cookie?.slice(name.length + 1);
}

/** Only for how the window looks: other servers on loopback are sent these cookies too. */
export function remember(preference: Preference, value: string): void {
  const name = `afterimage.${preference}`;
  // biome-ignore lint/suspicious/noDocumentCookie: the first paint cannot wait for the asynchronous store
  if (IS_SERVED) document.cookie = `${name}=${value}; max-age=${YEAR_IN_SECONDS}; path=/; samesite=strict`;
  else localStorage.setItem(name, value);
}

export const THEMES = ['system', 'light', 'dark'] as const;
export type Theme = (typeof THEMES)[number];

export const useTheme = create<Theme>(
  () => THEMES.find((theme) => theme === remembered('theme')) ?? 'system',
);

export function chooseTheme(theme: Theme): void {
  document.documentElement.dataset.theme = theme;
  remember('theme', theme);
  useTheme.setState(theme);
}
