import './map.css';
import { type ReactNode, useState } from 'react';
import type { SessionListing } from '#shared/app/contract';
import type { Forecast } from '#shared/forecast/forecast';
import { formatCount } from '#shared/format';
import { isInferred, isReplayed, recordName } from '../../context/evidence';
import type { Plans } from '../../context/usePlans';
import { useSelection } from '../../state/selection';
import { Empty } from '../../ui/PaneState';
import { describeImages } from '../sending';
import { Legend } from './Landmarks';
import { landmarksOf } from './landmarks-of';
import { MapPlot } from './MapPlot';
import { totalImages } from './paint';

interface MapTabProps {
  session: SessionListing;
  plans: Plans;
}

/** Only a request that is known to have gone out "sent" anything. */
function subjectOf({ turn, basis }: Forecast): string {
  if (!turn.request) return 'The next turn would send';
  const name = `Turn ${formatCount(turn.number)}`;
  if (basis === 'planned' || isReplayed(turn)) return `${name} would send`;
  return basis === 'reconstructed' || isInferred(turn) ? `${name}, as inferred, sent` : `${name} sent`;
}

function describe(plans: readonly Forecast[], number: number): [images: string, landmarks: string] {
  const plan = plans[number - 1];
  if (!plan) return ['', ''];
  const landmarks = landmarksOf(plan, plans[number - 2]).map(({ label }) => label);
  return [`${subjectOf(plan)} ${describeImages(plan)}`, landmarks.join(' · ')];
}

export function MapTab({ plans: { shown, whatIf, conversation } }: MapTabProps): ReactNode {
  const [hovered, setHovered] = useState<number>();
  const selected = useSelection((selection) => selection.turn) ?? shown.length;
  if (shown.length === 0) return <Empty title="No map yet">It appears with the first request.</Empty>;

  const [images, landmarks] = describe(shown, hovered ?? selected);
  return (
    <figure className="map">
      <figcaption>
        <p className="truncated" title={images}>
          {images}
        </p>
        <p className="truncated map-landmarks" title={landmarks}>
          {landmarks}
        </p>
      </figcaption>
      <div className="map-axis map-images">
        <span>{formatCount(totalImages(shown))}</span>
        <span className="map-images-name">Image #</span>
        <span>{Math.min(1, totalImages(shown))}</span>
      </div>
      <MapPlot
        plans={shown}
        selected={selected}
        description={describe(shown, selected).filter(Boolean).join(' · ')}
        hovered={hovered}
        onHover={setHovered}
      />
      <div className="map-axis map-turns">
        <span>1</span>
        <span>Turns, {whatIf ? 'what if' : recordName(conversation.turns)}</span>
        <span>{shown.at(-1)?.turn.request ? formatCount(shown.length) : 'Next'}</span>
      </div>
      <Legend plans={shown} />
    </figure>
  );
}
