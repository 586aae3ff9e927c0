import './turn-images.css';
import { memo, type ReactNode, useRef } from 'react';
import type { SessionListing } from '#shared/app/contract';
import { complement } from '#shared/budget/selection';
import type { Forecast } from '#shared/forecast/forecast';
import { formatCount } from '#shared/format';
import { imagesLeftBehind } from '#shared/log/transcript';
import { pinAt, pinnedImages } from '#shared/plan/pins';
import { reachingModel } from '#shared/plan/weights';
import { useSelection } from '../../state/selection';
import { useWidth } from '../../ui/hooks';
import { type ImageStatus, ImageStatuses } from '../image-status';
import { PinList } from '../PinList';
import { Tile } from '../rows/Tile';
import { useTileActions } from '../rows/useTileActions';
import { type Plans, SHORT_SESSION } from '../usePlans';
import { layOutCards } from './cards';

interface TurnImagesProps {
  session: SessionListing;
  plans: Plans;
}

/** The selected turn's images, large, on either side of the edge that the slider moves. */
export const TurnImages = memo(function TurnImages({ session, plans }: TurnImagesProps): ReactNode {
  const plan = plans.shown[(useSelection((selection) => selection.turn) ?? plans.shown.length) - 1];
  // A long session needs each frame's spare time for planning.
  const isEased = plans.shown.length <= SHORT_SESSION;
  return (
    <section className={isEased ? 'turn-images eased' : 'turn-images'} aria-label="Images of this turn">
      <div className="turn-images-heading">
        <p>
          <strong>Every turn sends the screenshots again.</strong> The model sees the{' '}
          <dfn className="sent">sent</dfn> ones. <dfn>Elided</dfn> ones become a short note.
        </p>
        <PinList session={session} />
      </div>
      {plan && plan.turn.extent.images > imagesLeftBehind(plan.turn) ? (
        <Cards session={session} plans={plans} plan={plan} />
      ) : (
        <p className="turn-images-none">
          {plan?.turn.isFresh ? 'This turn has no images.' : 'No screenshot has been taken yet.'}
        </p>
      )}
    </section>
  );
});

/** The oldest image from which on all are sent. One that is lost takes no place, so it makes no edge. */
function edgeOf(plan: Forecast, statuses: ImageStatuses): number {
  const after = imagesLeftBehind(plan.turn);
  const gap = complement(reachingModel(plan), plan.turn.extent.images, after).findLast(
    ([first, last]) => statuses.of(first) !== 'lost' || statuses.of(last) !== 'lost',
  );
  return (gap?.[1] ?? after) + 1;
}

/** Not container queries, which lay each card out twice at every step of a drag. */
function classOfCard(width: number): string {
  if (width < 19) return 'turn-image narrow sliver';
  return width < 25 ? 'turn-image narrow' : 'turn-image';
}

function Cards({ session, plans, plan }: TurnImagesProps & { plan: Forecast }): ReactNode {
  const track = useRef<HTMLDivElement>(null);
  const gauge = useRef<HTMLSpanElement>(null);
  const { cursor, listeners, onClick, overlays } = useTileActions(session, plans, plan);
  const statuses = new ImageStatuses(plan, plans);
  const pinned = pinnedImages(plan);
  const [first, last] = [imagesLeftBehind(plan.turn) + 1, plan.turn.extent.images];
  const edge = edgeOf(plan, statuses);
  const { cards, edgeAt } = layOutCards(
    { first, last, edge, sent: reachingModel(plan), featured: cursor ? [...pinned, cursor] : pinned },
    useWidth(track),
    useWidth(gauge),
  );
  return (
    <>
      {/* biome-ignore lint/a11y/useKeyWithClickEvents: the listeners take the keys */}
      <div
        ref={track}
        className="turn-images-track"
        role="toolbar"
        aria-label="Images, oldest first"
        data-tour="strip"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: one stop for all its images, which the arrows walk
        tabIndex={0}
        onClick={(event) => onClick(event, plan)}
        {...listeners}
      >
        <span ref={gauge} className="turn-images-gauge" />
        {cards.map(({ first: image, last: deepest, left, width }) => {
          const entry = plan.conversation.history.image(image);
          return (
            entry && (
              <span key={image} className={classOfCard(width)} style={{ left, width }}>
                <Tile
                  session={session.id}
                  entry={entry}
                  status={statuses.of(image)}
                  isPinned={pinned.includes(image)}
                  canPin={pinAt(plan, image) !== undefined}
                  hasCursor={image === cursor}
                  beneath={deepest - image}
                />
              </span>
            )
          );
        })}
        <span className="turn-images-edge" style={{ left: edgeAt }} />
      </div>
      <p className="turn-images-counts">
        <span style={{ width: edgeAt }}>
          {describeCounts(statuses.count(first, edge - 1))}
          {/* The edge is then at the very end, with no room after it. */}
          {edge > last && ', 0 sent'}
        </span>
        <span>{describeCounts(statuses.count(edge, last))}</span>
      </p>
      {overlays}
    </>
  );
}

function describeCounts({
  sent,
  elided,
  unseen,
  cleared,
  summarised,
  lost,
}: Record<ImageStatus, number>): string {
  const counts = [
    [summarised, 'from before a summary'],
    [cleared, 'to be cleared by the API'],
    [elided + unseen, 'elided'],
    [unseen, 'of them never seen'],
    [lost, 'lost'],
    [sent, 'sent'],
  ] as const;
  return counts.flatMap(([count, fate]) => (count > 0 ? `${formatCount(count)} ${fate}` : [])).join(', ');
}
