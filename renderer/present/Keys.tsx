import { type ReactNode, useEffect, useEffectEvent } from 'react';
import type { Shortcut } from './shortcuts';

/** Whether the focused control has a use of its own for the key. The sliders say so by preventing its default. */
function isSpokenFor({ target, key, defaultPrevented, ctrlKey, metaKey, altKey }: KeyboardEvent): boolean {
  if (defaultPrevented || ctrlKey || metaKey || altKey) return true;
  if (!(target instanceof Element)) return false;
  if (target.closest('dialog')) return true;
  if (target.matches('[type=radio]')) return key.startsWith('Arrow');
  if (target.matches('input')) return key !== 'Escape';
  return target.matches('button') && key === ' ';
}

/** Obeys the shortcuts wherever the focus is, and lists them. */
export function Keys({ shortcuts }: { shortcuts: Shortcut[] }): ReactNode {
  const obey = useEffectEvent((event: KeyboardEvent): void => {
    const key = event.key.toLowerCase();
    const shortcut = shortcuts.find(({ keys }) => key in keys);
    if (!shortcut || isSpokenFor(event)) return;
    event.preventDefault();
    if (event.type === 'keyup') shortcut.onRelease?.();
    else if (shortcut.repeats || !event.repeat) shortcut.keys[key]?.();
  });
  useEffect(() => {
    const listening = new AbortController();
    window.addEventListener('keydown', obey, listening);
    window.addEventListener('keyup', obey, listening);
    return () => listening.abort();
  }, []);

  return (
    <ul className="present-keys" aria-label="Keys">
      {shortcuts
        .filter(({ caps }) => caps.length > 0)
        .map(({ caps, label }) => (
          <li key={label}>
            {caps.map((cap) => (
              <kbd key={cap}>{cap}</kbd>
            ))}
            {label}
          </li>
        ))}
    </ul>
  );
}
