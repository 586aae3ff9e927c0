import {
  type CSSProperties,
  type MouseEvent,
  type ReactNode,
  type RefObject,
  useLayoutEffect,
  useRef,
  useState,
} from 'react';
import type { Point, Rect } from '#shared/geometry';
import type { ImageEntry } from '#shared/log/history';
import { imageUrl } from '../../host';
import { Failure } from '../../ui/PaneState';
import { Blank, shapeOf } from '../../ui/Screenshot';

const CLICK_ZOOM = 4;
const OUTLINE_MARGIN = 3;

interface PictureProps {
  /** The element that scrolls. */
  frame: RefObject<HTMLElement | null>;
  session: string;
  entry: ImageEntry;
  /** Dims all that is the same in this one. */
  against?: ImageEntry;
  outlines?: Rect[];
  zoom: number;
  onZoom(zoom: number): void;
}

export function Picture({ frame, session, entry, against, outlines, zoom, onZoom }: PictureProps): ReactNode {
  /** The point of the picture that zooming keeps in the middle, in shares of its sides. */
  const focus = useRef<Point>({ x: 0.5, y: 0.5 });
  const [unloadable, setUnloadable] = useState<readonly ImageEntry[]>([]);
  const missing = unloadable.find((failed) => failed === entry || failed === against);

  useLayoutEffect(() => {
    const element = frame.current;
    element?.scrollTo(
      focus.current.x * element.scrollWidth - element.clientWidth / 2,
      focus.current.y * element.scrollHeight - element.clientHeight / 2,
    );
  }, [frame, zoom]);

  function noteFocus({
    scrollLeft,
    scrollTop,
    scrollWidth,
    scrollHeight,
    clientWidth,
    clientHeight,
  }: HTMLElement): void {
    focus.current = {
      x: (scrollLeft + clientWidth / 2) / scrollWidth,
      y: (scrollTop + clientHeight / 2) / scrollHeight,
    };
  }

  function toggleZoom({ currentTarget, clientX, clientY }: MouseEvent): void {
    const { left, top, width, height } = currentTarget.getBoundingClientRect();
    focus.current = { x: (clientX - left) / width, y: (clientY - top) / height };
    onZoom(zoom > 1 ? 1 : CLICK_ZOOM);
  }

  const layer = (shown: ImageEntry): ReactNode => (
    <img
      src={imageUrl(session, shown.image.ref.id, 'full')}
      alt={`Number ${shown.number}, ${shown.image.kind === 'attachment' ? 'an' : 'a'} ${shown.image.kind}`}
      draggable={false}
      onError={() => setUnloadable((known) => [...known, shown])}
    />
  );

  return (
    <figure
      ref={frame}
      className={zoom > 1 ? 'viewer-frame zoomed' : 'viewer-frame'}
      style={{ ...shapeOf(entry.image.ref), '--zoom': zoom } as CSSProperties}
      onScroll={(event) => noteFocus(event.currentTarget)}
    >
      {entry.image.absence ? (
        <div className="viewer-picture screenshot">
          <Blank absence={entry.image.absence} />
        </div>
      ) : missing ? (
        <Failure title={`Image ${missing.number} is missing or unreadable.`} />
      ) : (
        // biome-ignore lint/a11y/useKeyWithClickEvents: the viewer has keys and buttons for zooming
        // biome-ignore lint/a11y/noStaticElementInteractions: the same
        <div className="viewer-picture" onClick={toggleZoom}>
          {layer(entry)}
          {against && (
            <div className="viewer-veil" aria-hidden="true">
              {layer(against)}
              {layer(entry)}
            </div>
          )}
          {outlines && (
            <svg viewBox={`0 0 ${entry.image.ref.width} ${entry.image.ref.height}`} aria-hidden="true">
              <Outlines boxes={outlines} />
            </svg>
          )}
        </div>
      )}
    </figure>
  );
}

/** For an `svg` whose units are the picture's pixels. */
export function Outlines({ boxes }: { boxes: Rect[] }): ReactNode {
  return boxes.map(({ x, y, width, height }) => (
    <rect
      key={`${x} ${y}`}
      className="outline"
      x={x - OUTLINE_MARGIN}
      y={y - OUTLINE_MARGIN}
      width={width + 2 * OUTLINE_MARGIN}
      height={height + 2 * OUTLINE_MARGIN}
      rx={OUTLINE_MARGIN}
    />
  ));
}
