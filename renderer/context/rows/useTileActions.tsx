import {
  type DOMAttributes,
  type FocusEvent,
  type KeyboardEvent,
  type MouseEvent,
  type ReactNode,
  useCallback,
  useState,
} from 'react';
import type { SessionListing } from '#shared/app/contract';
import type { Forecast } from '#shared/forecast/forecast';
import { imagesLeftBehind } from '#shared/log/transcript';
import { pinAt, pinnedImages } from '#shared/plan/pins';
import { setPin } from '../../state/commands';
import { IMAGE_STATUSES, ImageStatuses } from '../image-status';
import type { Plans } from '../usePlans';
import { ImageViewer } from '../viewer/ImageViewer';

const STEPS: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1 };
const LONG_STEP = 10;

export interface TileActions {
  /** The image that the keys act on, once Left or Right has chosen one. */
  cursor?: number;
  /** For the element that holds the tiles and takes the focus. */
  listeners: Required<Pick<DOMAttributes<HTMLElement>, 'onKeyDown' | 'onPointerDown' | 'onFocus' | 'onBlur'>>;
  /** Opens or pins the image of `plan` that was clicked, if any. */
  onClick(event: MouseEvent, plan: Forecast): void;
  /** The viewer, and the cursor's words for a screen reader. */
  overlays: ReactNode;
}

function describeCursor(plan: Forecast, plans: Plans, image: number): string {
  const status = IMAGE_STATUSES[new ImageStatuses(plan, plans).of(image)];
  if (pinnedImages(plan).includes(image)) return `Image ${image}: pinned, ${status}. Space unpins it.`;
  return `Image ${image}: ${status}.${pinAt(plan, image) === undefined ? '' : ' Space pins it.'}`;
}

/** Opening and pinning tiles: by pointer in any turn, and by keys in `current`. */
export function useTileActions(
  session: SessionListing,
  plans: Plans,
  current: Forecast | undefined,
): TileActions {
  const [opened, setOpened] = useState<{ plan: Forecast; image: number }>();
  const [wanted, setWanted] = useState<number>();
  const [hasFocus, setHasFocus] = useState(false);
  const first = current ? imagesLeftBehind(current.turn) + 1 : 1;
  const last = current?.turn.extent.images ?? 0;
  const within = (image: number): number => Math.max(first, Math.min(image, last));
  const cursor = wanted === undefined || last < first || !hasFocus ? undefined : within(wanted);

  // It does what the tile offers, though a row as sent shows the pins of its own time.
  const pin = useCallback(
    (plan: Forecast, image: number): void => {
      const number = pinAt(plan, image);
      if (number !== undefined) setPin(session, number, !pinnedImages(plan).includes(image));
    },
    [session],
  );

  const onClick = useCallback(
    ({ target }: MouseEvent, plan: Forecast): void => {
      const { pins, opens } =
        (target instanceof Element && target.closest<HTMLElement>('[data-pins], [data-opens]')?.dataset) ||
        {};
      if (pins) pin(plan, Number(pins));
      if (opens) setOpened({ plan, image: Number(opens) });
    },
    [pin],
  );

  function onKeyDown(event: KeyboardEvent): void {
    const { key, shiftKey } = event;
    const step = STEPS[key];
    if (key === 'Escape') setWanted(undefined);
    if (!current || last < first) return;
    if (step) setWanted(cursor === undefined ? last : within(cursor + step * (shiftKey ? LONG_STEP : 1)));
    else if (key === 'Enter') setOpened({ plan: current, image: cursor ?? last });
    else if (key === ' ') pin(current, cursor ?? last);
    else return;
    // Or the same press would scroll the list, or go on to the viewer's first button.
    event.preventDefault();
  }

  /** The keys start at the tile that the tour points at. A click must find the tiles where they were. */
  function onFocus({ currentTarget }: FocusEvent): void {
    setHasFocus(true);
    const pointed = currentTarget.querySelector('[data-pointed]')?.closest<HTMLElement>('[data-image]');
    if (pointed && currentTarget.matches(':focus-visible')) setWanted(Number(pointed.dataset.image));
  }

  /** It closes the viewer, so that the effect is seen. */
  function pinButton(plan: Forecast, image: number): ReactNode {
    if (pinAt(plan, image) === undefined) return null;
    const press = (): void => {
      pin(plan, image);
      setOpened(undefined);
    };
    return (
      <button type="button" className="button small" onClick={press}>
        {pinnedImages(plan).includes(image) ? 'Unpin' : 'Pin'}
      </button>
    );
  }

  return {
    cursor,
    onClick,
    listeners: {
      onKeyDown,
      onPointerDown: () => setWanted(undefined),
      onFocus,
      onBlur: () => setHasFocus(false),
    },
    overlays: (
      <>
        <p className="cursor-words" aria-live="polite">
          {current && cursor && describeCursor(current, plans, cursor)}
        </p>
        {opened && (
          <ImageViewer
            session={session.id}
            images={opened.plan.conversation.history.images}
            plans={opened.plan.turn.request ? plans.shown : plans.asSent}
            first={opened.image}
            pinButton={(image) => pinButton(opened.plan, image)}
            onClose={() => setOpened(undefined)}
          />
        )}
      </>
    ),
  };
}
