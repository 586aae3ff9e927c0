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

/** Tells our own way out of full screen from the browser's. */
let isExitOurs = false;

export function toggleFullScreen(): void {
  if (document.fullscreenElement) exit();
  else enter();
}

/** Takes the screen until the returned function is called. */
export function holdFullScreen(onEscape: () => void): () => void {
  // In full screen the browser keeps Escape to itself, and the page sees only its effect.
  function notice(): void {
    if (!document.fullscreenElement && !isExitOurs) onEscape();
  }

  document.addEventListener('fullscreenchange', notice);
  enter();
  return () => {
    document.removeEventListener('fullscreenchange', notice);
    if (document.fullscreenElement) exit();
  };
}

function enter(): void {
  if (!document.fullscreenEnabled) return;
  document.documentElement.requestFullscreen().then(
    () => {
      // No sooner, since word of our last exit may still be on its way.
      isExitOurs = false;
      // The presentation may be over before the screen is granted.
      if (!usePresenting.getState().isOn) exit();
    },
    // Refused, the view still fills the window.
    () => undefined,
  );
}

function exit(): void {
  isExitOurs = true;
  void document.exitFullscreen();
}
