import { create } from 'zustand';

export const usePresenting = create(() => ({ isOn: false, playsAtOnce: false }));

let owesFocus = false;

export function startPresenting(): void {
  usePresenting.setState({ isOn: true, playsAtOnce: false });
}

export function startPlaying(): void {
  usePresenting.setState({ isOn: true, playsAtOnce: true });
}

export function stopPresenting(): void {
  owesFocus = usePresenting.getState().isOn;
  usePresenting.setState({ isOn: false });
}

/** A ref for the Present button, which is drawn anew after a presentation and takes the focus back. */
export function regainFocus(button: HTMLElement | null): void {
  if (!button || !owesFocus) return;
  owesFocus = false;
  button.focus();
}
