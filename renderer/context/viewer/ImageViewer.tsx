import './viewer.css';
import { type ReactNode, useRef, useState } from 'react';
import { describeFate, fateOf } from '#shared/find/fate';
import { formatBytes, formatCount } from '#shared/format';
import { formatSize, type Rect } from '#shared/geometry';
import type { ImageEntry } from '#shared/log/history';
import type { TurnPlan } from '#shared/plan/plan';
import { Dialog } from '../../ui/Dialog';
import { Segments } from '../../ui/forms/fields';
import { Picture } from './Picture';

const VIEWS = [
  ['before', 'Before'],
  ['image', 'This image'],
  ['change', 'What changed'],
] as const;
type View = (typeof VIEWS)[number][0];

/** As multiples of the size that fits. */
const ZOOMS = { least: 1, most: 8 };
const PAN_PIXELS = 80;

interface ImageViewerProps {
  session: string;
  images: readonly ImageEntry[];
  /** The number of the image to start at. */
  first: number;
  /** One for each turn. They say when each image was sent. */
  plans: readonly TurnPlan[];
  /** What to outline on a picture. */
  outlinesOf?(id: string): Rect[] | undefined;
  /** The button that pins or unpins an image, where it can be. */
  pinButton?(image: number): ReactNode;
  onClose(): void;
}

/** Only one whole screen can be compared with another, and only at the same size. */
function screenshotBefore(
  { number, image }: ImageEntry,
  images: readonly ImageEntry[],
): ImageEntry | undefined {
  if (image.kind !== 'screenshot' || image.absence) return undefined;
  return images.findLast(
    ({ number: earlier, image: { kind, absence, ref } }) =>
      earlier < number && kind === 'screenshot' && !absence && formatSize(ref) === formatSize(image.ref),
  );
}

export function ImageViewer({
  session,
  images,
  first,
  plans,
  outlinesOf,
  pinButton,
  onClose,
}: ImageViewerProps): ReactNode {
  const [number, setNumber] = useState(first);
  const [chosenView, setView] = useState<View>('image');
  const [zoom, setZoom] = useState(ZOOMS.least);
  const frame = useRef<HTMLElement>(null);
  const step = (by: number): void => setNumber(Math.min(images.length, Math.max(1, number + by)));
  const magnify = (by: number): void => setZoom(Math.min(ZOOMS.most, Math.max(ZOOMS.least, zoom * by)));

  function onKeyDown(event: KeyboardEvent): void {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const factor = { '+': 2, '=': 2, '-': 0.5 }[event.key];
    if (factor) magnify(factor);
    if (!by) return;
    // Or the radio button or the picture that was last clicked would act on it too.
    event.preventDefault();
    if (event.shiftKey) frame.current?.scrollBy(by * PAN_PIXELS, 0);
    else step(by);
  }

  const entry = images[number - 1];
  if (!entry) return null;

  const before = screenshotBefore(entry, images);
  const view = before ? chosenView : 'image';
  const shown = before && view === 'before' ? before : entry;

  return (
    <Dialog
      title={`Image ${formatCount(number)} of ${formatCount(images.length)}`}
      className="viewer"
      onClose={onClose}
      onKeyDown={onKeyDown}
    >
      <div className="viewer-tools" data-viewing={number}>
        <Tool label="Previous" spent={number === 1} onUse={() => step(-1)}>
          ←
        </Tool>
        <Tool label="Next" spent={number === images.length} onUse={() => step(1)}>
          →
        </Tool>
        {before && <Segments<View> label="What to show" choices={VIEWS} value={view} onChange={setView} />}
        {before && view !== 'image' && (
          <span className="hint">
            {view === 'before' ? 'This is' : 'What is dimmed looks the same in'} image{' '}
            {formatCount(before.number)}.
          </span>
        )}
        <span className="viewer-zoom">
          <Tool label="Zoom out" spent={zoom === ZOOMS.least} onUse={() => magnify(0.5)}>
            −
          </Tool>
          <output aria-label="Zoom">{zoom === ZOOMS.least ? 'Fit' : `${zoom}×`}</output>
          <Tool label="Zoom in" spent={zoom === ZOOMS.most} onUse={() => magnify(2)}>
            +
          </Tool>
        </span>
        {pinButton?.(number)}
        <form method="dialog">
          <button type="submit" className="button small">
            Close
          </button>
        </form>
      </div>
      <Picture
        frame={frame}
        session={session}
        entry={shown}
        against={view === 'change' ? before : undefined}
        outlines={outlinesOf?.(shown.image.ref.id)}
        zoom={zoom}
        onZoom={setZoom}
      />
      <Caption entry={shown} plans={plans} />
    </Dialog>
  );
}

interface ToolProps {
  label: string;
  /** It can go no further. It is not disabled, which would drop the focus. */
  spent: boolean;
  onUse(): void;
  children: ReactNode;
}

function Tool({ label, spent, onUse, children }: ToolProps): ReactNode {
  return (
    <button
      type="button"
      className="button small"
      aria-label={label}
      title={label}
      aria-disabled={spent}
      onClick={onUse}
    >
      {children}
    </button>
  );
}

function Caption({ entry, plans }: { entry: ImageEntry; plans: readonly TurnPlan[] }): ReactNode {
  const { number, turn, image } = entry;
  const isWhatIf = plans.some((plan) => plan.turn.request && plan.basis === 'planned');
  const { kind, ref, change, absence } = image;
  return (
    <p className="viewer-caption">
      <span className="hint">
        Image {formatCount(number)} · {formatSize(ref)} {kind} ·{' '}
        {absence ? 'size assumed' : formatBytes(ref.bytes)} ·{' '}
        {turn > 1 ? `added after turn ${formatCount(turn - 1)}` : 'there from the start'}
      </span>
      <strong>
        {isWhatIf && 'What if: '}
        {describeFate(fateOf(entry, plans))}
      </strong>
      <span className="truncated" title={change?.text}>
        {change?.text}
      </span>
    </p>
  );
}
