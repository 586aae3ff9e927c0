import { create } from 'zustand';

type Place =
  | 'task'
  | 'tasks'
  | 'judge'
  | 'session-prompt'
  | 'system-prompt'
  | `${'message' | 'tool' | 'call'}.${string}`;

const useTexts = create<Record<string, string | undefined>>(() => ({}));

function keep(name: string, text: string | undefined): void {
  sessionStorage.removeItem(name);
  useTexts.setState({ [name]: text });
  try {
    if (text !== undefined) sessionStorage.setItem(name, text);
  } catch {
    // Megabytes do not fit, and last only until a reload.
  }
}

/** Typed text that outlasts its field and a reload. Once it has been sent, `undefined` forgets it. */
export function useUnsent(
  place: Place,
  initial = '',
): [text: string, set: (text: string | undefined) => void] {
  const name = `afterimage.unsent.${place}`;
  const text = useTexts((texts) => texts[name] ?? sessionStorage.getItem(name));
  return [text ?? initial, (typed) => keep(name, typed)];
}
