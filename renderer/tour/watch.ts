import { useApp } from '../state/app';
import { useLog } from '../state/log';
import { usePreview } from '../state/preview';
import { useSelection } from '../state/selection';
import type { Exercise } from './scenes';

const FOCUSABLE = 'button, [tabindex="0"]';

function controlOf({ targets }: Exercise): Element | undefined {
  return targets.map((selector) => document.querySelector(selector)).find((found) => found !== null);
}

/** Outlines the exercise's control, also when that is drawn late or anew, until it is done. Returns the way to stop. */
export function watchExercise(exercise: Exercise, onDone: () => void): () => void {
  let pointed: Element | undefined;

  function look(): void {
    if (exercise.isDone()) {
      stop();
      onDone();
      return;
    }
    const control = controlOf(exercise);
    if (control === pointed) return;
    pointed?.removeAttribute('data-pointed');
    pointed = control;
    pointed?.setAttribute('data-pointed', '');
    pointed?.scrollIntoView({ block: 'nearest', inline: 'nearest' });
  }

  function stop(): void {
    observer.disconnect();
    for (const unsubscribe of subscriptions) unsubscribe();
    pointed?.removeAttribute('data-pointed');
  }

  const observer = new MutationObserver(look);
  observer.observe(document.body, { childList: true, subtree: true, attributeFilter: ['data-viewing'] });
  const subscriptions = [useApp, useLog, usePreview, useSelection].map((store) => store.subscribe(look));
  look();
  return stop;
}

/** A tile takes no focus, but the list around it does. */
export function focusControl(exercise: Exercise): void {
  const control = controlOf(exercise);
  const inside = control?.matches(FOCUSABLE) ? control : control?.querySelector(FOCUSABLE);
  const focusable = inside ?? control?.closest(FOCUSABLE);
  if (focusable instanceof HTMLElement) focusable.focus();
}
