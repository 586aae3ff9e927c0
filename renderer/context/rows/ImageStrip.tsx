import type { ReactNode } from 'react';
import { formatCount } from '#shared/format';
import { imagesLeftBehind } from '#shared/log/transcript';
import { pinAt, pinnedImages } from '#shared/plan/pins';
import type { TurnPlan } from '#shared/plan/plan';
import { reachingModel } from '#shared/plan/weights';
import { ImageStatuses } from '../image-status';
import type { Plans } from '../usePlans';
import { layOutStrip, MIN_SLOTS, type StripItem, slotsIn, widthOf } from './strip';
import { Tile } from './Tile';

interface ImageStripProps {
  session: string;
  plans: Plans;
  plan: TurnPlan;
  /** In pixels. */
  room: number;
  /** The image that the keyboard is on. */
  cursor?: number;
}

export function ImageStrip({ session, plans, plan, room, cursor }: ImageStripProps): ReactNode {
  // Not the session's own history: with diffs switched, a what-if row numbers its images differently.
  const { images } = plan.conversation.history;
  const pinned = pinnedImages(plan);
  const reaching = reachingModel(plan);
  const { images: newest } = plan.turn.extent;
  // With pins, the newest could be folded to make room for them.
  const shown = [...pinned, ...(pinned.length > 0 ? [newest] : []), ...(cursor ? [cursor] : [])];
  const slots = slotsIn(room, reaching);
  const items = layOutStrip(reaching, newest, slots, imagesLeftBehind(plan.turn), shown);
  const statuses = new ImageStatuses(plan, plans);
  return (
    <span className={widthOf(items) > Math.max(slots, MIN_SLOTS) ? 'strip crowded' : 'strip'}>
      {items.length === 0 && (
        <span className="hint">{plan.turn.isFresh ? 'No images' : 'No images yet'}</span>
      )}
      {items.map((item, index) => {
        if (item.kind === 'fold') return <Fold key={`fold ${index}`} fold={item} statuses={statuses} />;
        const entry = images[item.image - 1];
        return (
          entry && (
            <Tile
              key={item.image}
              session={session}
              entry={entry}
              status={statuses.of(item.image)}
              isPinned={pinned.includes(item.image)}
              canPin={pinAt(plan, item.image) !== undefined}
              hasCursor={item.image === cursor}
            />
          )
        );
      })}
    </span>
  );
}

interface FoldProps {
  fold: Extract<StripItem, { kind: 'fold' }>;
  statuses: ImageStatuses;
}

/** Counts what its tiles would have marked, so that folding hides no trouble. */
function Fold({ fold: { first, last, sent }, statuses }: FoldProps): ReactNode {
  const { cleared, elided, unseen, summarised, lost } = statuses.count(first, last);
  const sinceSummary = last - first + 1 - summarised;
  const gone = sinceSummary === 0 ? 'summarised' : cleared > 0 ? 'cleared' : 'elided';
  const status = sent > 0 ? 'sent' : gone;
  return (
    <span
      className={`fold ${unseen > 0 ? 'unseen' : status}`}
      data-opens={last}
      title={`Images ${first} to ${last}`}
    >
      <span>
        +{formatCount(sent || sinceSummary || summarised)} <span className="fold-status">{status}</span>
      </span>
      {sent > 0 && elided > 0 && <span className="fold-note tone-neutral">{formatCount(elided)} elided</span>}
      {summarised > 0 && sinceSummary > 0 && (
        <span className="fold-note tone-neutral">{formatCount(summarised)} summarised</span>
      )}
      {unseen > 0 && <span className="fold-note tone-warning">{formatCount(unseen)} never seen</span>}
      {lost > 0 && <span className="fold-note tone-error">{formatCount(lost)} lost</span>}
    </span>
  );
}
