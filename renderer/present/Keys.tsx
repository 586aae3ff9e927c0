import { type ReactNode, useEffect, useEffectEvent } from 'react';
import type { SessionListing } from '#shared/app/contract';
import { moveKeep, switchMode } from '../commands/actions';
import { answerAwaited } from '../stage/Approval';
import { appliesOnRelease, releaseSlider } from '../state/commands';
import { report } from '../state/link';
import { setExploring, usePreview } from '../state/preview';
import type { Playback } from './playback/usePlayback';
import { stopPresenting, toggleFullScreen } from './presenting';

/** What a presenter's remote sends. No control gets them, since its holder cannot tell where the focus is. */
const REMOTE_KEYS = ['PageUp', 'PageDown'];

/** Whether the focused control has a use of its own for the key. The sliders say so by preventing its default. */
function isSpokenFor({ target, key, defaultPrevented, ctrlKey, metaKey, altKey }: KeyboardEvent): boolean {
  if (defaultPrevented || ctrlKey || metaKey || altKey) return true;
  if (!(target instanceof Element)) return false;
  if (target.closest('dialog')) return true;
  if (REMOTE_KEYS.includes(key)) return false;
  if (target.matches('[type=radio]')) return key.startsWith('Arrow');
  if (target.matches('input')) return key !== 'Escape';
  return target.matches('button') && key === ' ';
}

/** Runs the shortcuts wherever the focus is, and lists them. */
export function Keys({ shortcuts }: { shortcuts: Shortcut[] }): ReactNode {
  const onKey = useEffectEvent((event: KeyboardEvent): void => {
    const key = event.key.toLowerCase();
    const shortcut = shortcuts.find(({ keys }) => key in keys);
    if (!shortcut || isSpokenFor(event)) return;
    event.preventDefault();
    if (event.type === 'keyup') shortcut.onRelease?.();
    else if (shortcut.repeats || !event.repeat) shortcut.keys[key]?.();
  });
  useEffect(() => {
    const listening = new AbortController();
    function onRemoteKey(event: KeyboardEvent): void {
      if (!REMOTE_KEYS.includes(event.key)) return;
      event.stopPropagation();
      onKey(event);
    }
    window.addEventListener('keydown', onRemoteKey, { capture: true, signal: listening.signal });
    window.addEventListener('keydown', onKey, listening);
    window.addEventListener('keyup', onKey, listening);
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

export interface Shortcut {
  /** The keys as they are listed. None where buttons of their own show them. */
  caps: string[];
  label: string;
  /** By `KeyboardEvent.key`, in lower case. */
  keys: Record<string, () => void>;
  /** Whether holding a key down does it again. */
  repeats?: boolean;
  onRelease?(): void;
}

function letter(cap: string, label: string, run: () => void): Shortcut {
  return { caps: [cap], label, keys: { [cap.toLowerCase()]: run } };
}

/** The keys that work now. The same list is acted on and shown. */
export function playbackShortcuts(session: SessionListing, playback: Playback): Shortcut[] {
  const { toggle, step, seek, changeSpeed, follow, canFollow } = playback;
  const [back, on] = [(): void => step(-1), (): void => step(1)];
  const [slower, faster] = [(): void => changeSpeed(-1), (): void => changeSpeed(1)];
  const shortcuts: (Shortcut | false)[] = [
    { caps: ['Space'], label: 'Play or pause', keys: { ' ': toggle, k: toggle } },
    {
      caps: ['←', '→'],
      label: 'Step',
      keys: { arrowleft: back, pageup: back, arrowright: on, pagedown: on },
      repeats: true,
    },
    { caps: ['Home', 'End'], label: 'Jump', keys: { home: () => seek(1), end: () => seek(Infinity) } },
    { caps: ['−', '+'], label: 'Speed', keys: { '-': slower, '+': faster, '=': faster } },
    {
      caps: ['↓', '↑'],
      label: 'Images',
      keys: { arrowdown: () => moveKeep(-1), arrowup: () => moveKeep(1) },
      repeats: true,
      onRelease: () => report(releaseSlider(session)),
    },
    letter('W', 'What if', switchMode),
    appliesOnRelease(session) && letter('E', 'Explore', () => setExploring(!usePreview.getState().exploring)),
    canFollow && letter('L', 'Live', follow),
    {
      caps: [],
      label: 'Answer',
      keys: { a: () => answerAwaited(session, true), d: () => answerAwaited(session, false) },
    },
  ];
  return shortcuts.filter((shortcut) => !!shortcut);
}

export function windowShortcuts(): Shortcut[] {
  return [
    ...(document.fullscreenEnabled ? [letter('F', 'Full screen', toggleFullScreen)] : []),
    { caps: ['Esc'], label: 'Leave', keys: { escape: stopPresenting } },
  ];
}
