import './tile.css';
import { memo, type ReactNode, useRef, useState } from 'react';
import type { ImageVariant } from '#shared/app/contract';
import { formatBytes, formatCount } from '#shared/format';
import { formatSize } from '#shared/geometry';
import type { ImageEntry } from '#shared/log/history';
import { imageUrl } from '../../host';
import { usePreview } from '../../state/preview';
import { useAtRest } from '../../ui/hooks';
import { Icon } from '../../ui/Icon';
import { ABSENCES } from '../../ui/Screenshot';
import { IMAGE_STATUSES, type ImageStatus } from '../image-status';
import { Magnified } from './Magnified';

interface TileProps {
  session: string;
  entry: ImageEntry;
  status: ImageStatus;
  variant?: ImageVariant;
  isPinned?: boolean;
  /** The row takes the click. */
  canPin?: boolean;
  hasCursor?: boolean;
  /** How many later images it stands for as well. */
  beneath?: number;
}

const loaded = new Set<string>();

function describe({
  image: { kind, ref, name, absence },
  original,
}: Pick<ImageEntry, 'image' | 'original'>): string {
  if (absence) return `${ABSENCES[absence.reason].why}. ${formatSize(ref)}, size assumed`;
  return `${formatSize(ref)} ${kind}${name ? ` “${name}”` : ''}${original ? ` of image ${original}` : ''}, ${formatBytes(ref.bytes)}`;
}

export const Tile = memo(function Tile({
  session,
  entry: { number, image, original },
  status,
  variant = 'thumbnail',
  isPinned,
  canPin,
  hasCursor,
  beneath = 0,
}: TileProps): ReactNode {
  const [unloadable, setUnloadable] = useState(false);
  const [isPointedAt, setPointedAt] = useState(false);
  const tile = useRef<HTMLSpanElement>(null);
  const { kind, ref, absence } = image;
  // A drag sweeps past hundreds of tiles, and each new thumbnail is work for the main process.
  const isDue = useAtRest(true, !usePreview.getState().held || loaded.has(ref.id));
  const hasPixels = !absence && !unloadable && status !== 'lost';
  return (
    <span
      ref={tile}
      className={`tile ${status}${kind === 'diff' ? ' diff' : ''}`}
      data-image={number}
      data-pinned={isPinned || undefined}
      data-cursor={hasCursor || undefined}
      data-opens={number}
      // Not on entering, which a pointer at rest does too when a dialog closes or the tiles slide.
      onPointerMove={({ pointerType }) => setPointedAt(pointerType !== 'touch')}
      onPointerLeave={() => setPointedAt(false)}
    >
      {absence ? (
        <span className="tile-blank">{ABSENCES[absence.reason].tag}</span>
      ) : !hasPixels ? (
        <span className="tile-missing">{status === 'lost' ? 'lost' : 'missing'}</span>
      ) : (
        isDue && (
          <img
            src={imageUrl(session, ref.id, variant)}
            alt=""
            decoding="async"
            onLoad={() => loaded.add(ref.id)}
            onError={() => setUnloadable(true)}
          />
        )
      )}
      {kind !== 'screenshot' && (
        <span className="tile-kind">
          {original ? `↺ ${original}` : kind === 'attachment' ? <Icon name="clip" /> : kind}
        </span>
      )}
      {canPin && (
        <span
          className="tile-pin"
          data-pins={number}
          title={`${isPinned ? 'Unpin' : 'Pin'} image ${number}`}
        />
      )}
      <span className="tile-number">{number}</span>
      {(isPointedAt || hasCursor) && variant === 'thumbnail' && (
        <Magnified tile={tile} session={session} image={hasPixels ? ref : undefined}>
          <p>
            <strong>Image {number}</strong> · {isPinned && 'pinned, '}
            {IMAGE_STATUSES[status]}
          </p>
          <p className="hint">
            {unloadable ? 'Its file is missing or unreadable' : describe({ image, original })}.
            {beneath > 0 && ` ${formatCount(beneath)} more under it.`}
            {canPin && !isPinned && status !== 'sent' && ' Pin it to keep sending it.'}
          </p>
        </Magnified>
      )}
    </span>
  );
});
