import { create } from 'zustand';
import { usePresenting } from '../present/presenting';
import { remember, remembered } from '../state/preferences';
import { isDialogOpen } from './menu';
import { COMMAND_TABLE } from './table';

const TAKES_ITS_OWN_KEYS = 'input:not([type="radio"]), textarea, select, [role="application"]';

/** Speech input and screen readers type single keys of their own, so ours can be switched off. */
export const useSingleKeys = create<boolean>(() => remembered('single-keys') !== 'off');

export function allowSingleKeys(on: boolean): void {
  remember('single-keys', on ? 'on' : 'off');
  useSingleKeys.setState(on);
}

/** A letter's case follows Shift alone, whatever Caps Lock says. */
function keyOf({ key, shiftKey }: KeyboardEvent): string {
  return shiftKey ? key.toUpperCase() : key.toLowerCase();
}

/** Chords belong to the browser or the native menu, so no press runs twice. Many layouts need AltGr for [. */
function isChord(event: KeyboardEvent): boolean {
  const typesSymbol = event.getModifierState('AltGraph') || (!event.ctrlKey && /^[[\]]$/.test(event.key));
  return event.metaKey || ((event.ctrlKey || event.altKey) && !typesSymbol);
}

/** A view-only desktop takes no focus, yet whoever clicks it and types does not mean our shortcuts. */
let clickedDesktop: Element | null = null;

function onPointerDown({ target }: PointerEvent): void {
  clickedDesktop = target instanceof Element ? target.closest('[role="application"]') : null;
}

function isMeantForOther(target: EventTarget | null): boolean {
  return (
    target instanceof Element &&
    (target.closest(TAKES_ITS_OWN_KEYS) !== null || target.contains(clickedDesktop))
  );
}

function onKeyDown(event: KeyboardEvent): void {
  const { target, defaultPrevented, repeat } = event;
  if (defaultPrevented || repeat || isChord(event) || !useSingleKeys.getState()) return;
  if (isMeantForOther(target) || isDialogOpen() || usePresenting.getState().isOn) return;
  const command = Object.values(COMMAND_TABLE).find(({ key }) => key === keyOf(event));
  if (!command) return;
  // Or the key would be typed into the field that the command focuses.
  event.preventDefault();
  command.run();
}

/** Returns the way to stop. */
export function listenForKeys(): () => void {
  const listening = new AbortController();
  const { signal } = listening;
  addEventListener('keydown', onKeyDown, { signal });
  addEventListener('pointerdown', onPointerDown, { signal, capture: true });
  return () => listening.abort();
}
