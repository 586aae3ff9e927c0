import './screenshot.css';
import { type CSSProperties, type ReactNode, useState } from 'react';
import type { ImageVariant } from '#shared/app/contract';
import type { Point, Size } from '#shared/geometry';
import type { Absence, ImageRef } from '#shared/log/content';
import type { Turn } from '#shared/log/transcript';
import { type PointerMark, pointerMark } from '#shared/tools/calls';
import { imageUrl } from '../host';

interface ScreenshotProps {
  session: string;
  image: Pick<ImageRef, 'id' | 'width' | 'height'>;
  absence?: Absence;
  variant: ImageVariant;
  label: string;
  loading?: 'lazy';
  marks: PointerMark[];
}

export function marksOf({ steps }: Turn): PointerMark[] {
  return steps.flatMap(({ call }) => pointerMark(call) ?? []);
}

/** Gives the stylesheet the shape of a picture, so that it has its place before it has loaded. */
export function shapeOf({ width, height }: Size): CSSProperties {
  return { '--shape': width / height } as CSSProperties;
}

/** A picture that the model saw, with what it then did drawn on top. */
export function Screenshot({
  session,
  image,
  absence,
  variant,
  label,
  loading,
  marks,
}: ScreenshotProps): ReactNode {
  const [unloadable, setUnloadable] = useState<string>();
  return (
    <div className={`screenshot ${variant}`} style={shapeOf(image)}>
      {absence ? (
        <Blank absence={absence} />
      ) : unloadable === image.id ? (
        <p className="screenshot-missing">This image is missing or unreadable.</p>
      ) : (
        <img
          src={imageUrl(session, image.id, variant)}
          alt={label}
          loading={loading}
          onError={() => setUnloadable(image.id)}
        />
      )}
      <Marks marks={marks} size={image} />
    </div>
  );
}

/** `size` is that of the picture in whose pixels the marks are given. */
export function Marks({ marks, size }: { marks: PointerMark[]; size: Size }): ReactNode {
  return (
    <svg aria-hidden="true">
      {marks.map((mark, index) => (
        <Mark key={index} mark={mark} size={size} order={marks.length > 1 ? index + 1 : undefined} />
      ))}
    </svg>
  );
}

interface MarkProps {
  mark: PointerMark;
  size: Size;
  order?: number;
}

/** Places are percentages, so that rings and lines keep their weight at any scale. */
function Mark({ mark, size, order }: MarkProps): ReactNode {
  const across = (x: number): string => `${(100 * x) / size.width}%`;
  const down = (y: number): string => `${(100 * y) / size.height}%`;
  const ring = ({ x, y }: Point): ReactNode => (
    <svg x={across(x)} y={down(y)} className="mark" aria-hidden="true">
      <circle />
      <text>{order ?? '·'}</text>
    </svg>
  );

  if (mark.kind === 'click') return ring(mark.at);
  if (mark.kind === 'zoom') {
    const { x, y, width, height } = mark.region;
    return <rect className="mark" x={across(x)} y={down(y)} width={across(width)} height={down(height)} />;
  }
  const { from, to } = mark;
  return (
    <>
      <line className="mark" x1={across(from.x)} y1={down(from.y)} x2={across(to.x)} y2={down(to.y)} />
      {ring(to)}
    </>
  );
}

export const ABSENCES: Record<Absence['reason'], { tag: string; why: string }> = {
  snipped: { tag: 'cut', why: 'The log cut this image short, or left it out' },
  url: { tag: 'URL', why: 'The log has only this image’s URL, which is never fetched' },
  file: { tag: 'file id', why: 'The log has only the id of an uploaded file' },
  missing: { tag: 'no file', why: 'This image’s file did not come with the log' },
  oversized: { tag: 'too big', why: 'This image is too large to decode' },
  elided: { tag: 'gone', why: 'The agent had replaced this image with a placeholder' },
};

/** Stands where another agent's log has an image but not its pixels. It says as much as it has room for. */
export function Blank({ absence: { reason, source } }: { absence: Absence }): ReactNode {
  const { tag, why } = ABSENCES[reason];
  return (
    <div className="blank" title={`${why}. Size assumed.`}>
      <div>
        <strong className="blank-brief">{tag}</strong>
        <strong className="blank-full">{why}</strong>
        {source && <code className="blank-full truncated">{source}</code>}
        <span>size assumed</span>
      </div>
    </div>
  );
}
