import { type ReactNode, type RefObject, useEffect, useRef } from 'react';
import { createPortal } from 'react-dom';
import type { ImageRef } from '#shared/log/content';
import { imageUrl } from '../../host';
import { useAtRest } from '../../ui/hooks';
import { shapeOf } from '../../ui/Screenshot';

/** From the tile, and from the window's sides. */
const MARGIN = 8;

interface MagnifiedProps {
  tile: RefObject<HTMLElement | null>;
  session: string;
  /** Absent where there are no pixels to show. */
  image?: ImageRef;
  children: ReactNode;
}

/** Above the tile if there is room, or else below it, and always within the window. */
function place(card: HTMLElement, tile: DOMRect): void {
  const { offsetWidth: width, offsetHeight: height } = card;
  const within = (wanted: number, most: number): number => Math.max(MARGIN, Math.min(wanted, most - MARGIN));
  const above = tile.top - height - MARGIN;
  card.style.left = `${within(tile.left + (tile.width - width) / 2, innerWidth - width)}px`;
  card.style.top = `${within(above < MARGIN ? tile.bottom + MARGIN : above, innerHeight - height)}px`;
}

/** A tile's picture, large and in colour, over everything else. */
export function Magnified({ tile, session, image, children }: MagnifiedProps): ReactNode {
  const card = useRef<HTMLDivElement>(null);
  // A pointer that only passes over does not load the whole file.
  const hasRested = useAtRest(true, false);

  // The tile may scroll, or slide to a new place.
  useEffect(() => {
    let frame = 0;
    (function follow(): void {
      if (card.current && tile.current) place(card.current, tile.current.getBoundingClientRect());
      frame = requestAnimationFrame(follow);
    })();
    return () => cancelAnimationFrame(frame);
  }, [tile]);

  return createPortal(
    <div ref={card} className="magnified floating" aria-hidden="true">
      {image && (
        <div className="magnified-picture" style={shapeOf(image)}>
          <img className="magnified-layer" src={imageUrl(session, image.id, 'thumbnail')} alt="" />
          {hasRested && <img className="magnified-layer" src={imageUrl(session, image.id, 'full')} alt="" />}
        </div>
      )}
      {children}
    </div>,
    document.body,
  );
}
