import { type ReactNode, type RefObject, useEffect, useEffectEvent, useRef } from 'react';

/** A taken-over desktop gets every key, Tab too, so one key is kept back as the way in and out. */
export function KeyboardDoor({ screen }: { screen: RefObject<HTMLElement | null> }): ReactNode {
  const door = useRef<HTMLButtonElement>(null);
  const enter = (): void => screen.current?.querySelector('canvas')?.focus();

  const pass = useEffectEvent((event: KeyboardEvent): void => {
    if (event.key !== 'F6' || event.shiftKey || event.ctrlKey || event.altKey || event.metaKey) return;
    event.preventDefault();
    event.stopPropagation();
    if (screen.current?.contains(document.activeElement)) door.current?.focus();
    else enter();
  });
  useEffect(() => {
    window.addEventListener('keydown', pass, { capture: true });
    return () => window.removeEventListener('keydown', pass, { capture: true });
  }, []);

  return (
    <button
      ref={door}
      type="button"
      className="link"
      title="F6 moves the keyboard into the desktop, and out again"
      aria-keyshortcuts="F6"
      onClick={enter}
    >
      F6: in/out
    </button>
  );
}
