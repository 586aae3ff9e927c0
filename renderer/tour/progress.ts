import { flushSync } from 'react-dom';
import { create } from 'zustand';
import { isSample, STORY } from '#shared/log/samples';
import { useApp } from '../state/app';
import { openSession } from '../state/link';
import { remember, remembered } from '../state/preferences';
import { SCENES } from './scenes';

/** Kept for the life of the window, so that a reload comes back to the same scene. */
const REMEMBERED_SCENE = 'afterimage.scene';

export const NEXT_BUTTON = 'tour-next';

/** The place in `SCENES`. Absent while there is no tour. */
export const useTour = create<{ at?: number }>(() => {
  const at = Number.parseInt(sessionStorage.getItem(REMEMBERED_SCENE) ?? '', 10);
  return SCENES[at] ? { at } : {};
});

/** Past the last scene, the tour ends. */
export function showScene(at: number): void {
  const scene = SCENES[at];
  if (!scene) {
    endTour();
    return;
  }
  sessionStorage.setItem(REMEMBERED_SCENE, String(at));
  useTour.setState({ at });
  if (scene.session) openSession(scene.session);
}

export function endTour(): void {
  sessionStorage.removeItem(REMEMBERED_SCENE);
  useTour.setState({ at: undefined });
  document.getElementById('page')?.focus();
}

/** A tour that is under way is returned to, which is also the keyboard's way back from a control. */
export function startTour(): void {
  flushSync(() => showScene(useTour.getState().at ?? 0));
  document.getElementById(NEXT_BUTTON)?.focus();
}

/** Only on a first start, and not for someone who has sessions or came to see a certain one. */
export function offerTour(): void {
  const { sessions, focus } = useApp.getState();
  const ids = sessions.map(({ id }) => id);
  if (remembered('tour') || focus || !ids.includes(STORY.forgets) || !ids.every(isSample)) return;
  remember('tour', 'offered');
  // React cannot be flushed from the effect that calls this.
  queueMicrotask(startTour);
}
