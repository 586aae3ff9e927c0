import './tour.css';
import { type ReactNode, useLayoutEffect, useMemo } from 'react';
import { STORY } from '#shared/log/samples';
import { useSingleKeys } from '../commands/keyboard';
import { useRecord, useTriedBudget } from '../context/usePlans';
import { useApp } from '../state/app';
import { useLog } from '../state/log';
import { usePreview } from '../state/preview';
import { useSelection } from '../state/selection';
import { Markdown } from '../ui/Markdown';
import type { View } from './narration';
import { endTour, NEXT_BUTTON, showScene, useTour } from './progress';
import { SCENES, type Scene, STEPS } from './scenes';
import { focusControl, watchExercise } from './watch';

/** A bar above the page. It takes room of its own, so it covers nothing. */
export function Tour(): ReactNode {
  const at = useTour((tour) => tour.at);
  const scene = SCENES[at ?? -1];
  return at !== undefined && scene ? <Bar at={at} scene={scene} /> : null;
}

function Bar({ at, scene }: { at: number; scene: Scene }): ReactNode {
  const { step, session, says, exercise } = scene;
  const isOnPage = useApp(({ page }) => page === 'session');
  const isOnSession = useLog((log) => log.session === session);
  const isLoaded = useLog((log) => log.version > 0);
  const isDragging = usePreview(({ held }) => held);
  const hasSingleKeys = useSingleKeys();
  const isAway = session !== undefined && !(isOnPage && isOnSession);
  const isReady = !isAway && (session === undefined || isLoaded);

  useLayoutEffect(() => {
    if (!isReady) return undefined;
    scene.arrange?.();
    return scene.exercise && watchExercise(scene.exercise, () => showScene(at + 1));
  }, [at, scene, isReady]);

  const number = STEPS.indexOf(step) + 1;
  const isLast = at === SCENES.length - 1;
  const stepBefore = SCENES.findIndex((each) => each.step === STEPS[number - 2]);
  return (
    <section className="tour" aria-label="A short tour">
      <div
        id="tour-words"
        className="tour-words"
        aria-live="polite"
        aria-atomic="true"
        aria-busy={isDragging}
      >
        <h2>
          <span className="hint">
            Step {number} of {STEPS.length}
          </span>{' '}
          {step}
        </h2>
        <p>
          {isAway && 'Look around as you like. The tour waits here.'}
          {isReady &&
            (typeof says === 'string' ? <Markdown text={says} inline /> : <Narration describe={says} />)}{' '}
          {isReady && exercise && <strong className="tour-exercise">{exercise.asks}</strong>}
        </p>
      </div>
      <div className="tour-buttons">
        <strong className="tour-exercise tour-blocked">Close the picture to go on.</strong>
        {!isLast && (
          <button type="button" className="button quiet" onClick={endTour}>
            Skip tour
          </button>
        )}
        <button
          type="button"
          className="button"
          aria-disabled={at === 0}
          onClick={() => showScene(Math.max(0, stepBefore))}
        >
          Back
        </button>
        <button
          type="button"
          id={NEXT_BUTTON}
          aria-describedby="tour-words"
          className={exercise && !isAway ? 'button' : 'button primary'}
          onClick={() => showScene(isAway ? at : at + 1)}
        >
          {isAway ? 'Resume' : isLast ? 'Finish' : 'Next'}
        </button>
        {isReady && exercise && (
          <button type="button" className="button tour-jump" onClick={() => focusControl(exercise)}>
            Go to the control{hasSingleKeys && '. T comes back'}
          </button>
        )}
      </div>
    </section>
  );
}

function Narration({ describe }: { describe(view: View): string }): ReactNode {
  const { preview, conversation } = useRecord(false);
  const budget = useTriedBudget() ?? conversation.budget;
  const turn = useSelection((selection) => selection.turn) ?? conversation.turns.length;
  const failedCost = useApp(({ sessions }) => sessions.find(({ id }) => id === STORY.forgets)?.cost);
  const text = useMemo(
    () => describe({ preview, turn, budget, failedCost }),
    [describe, preview, turn, budget, failedCost],
  );
  return <Markdown text={text} inline />;
}
