import { imagesLeftBehind } from '#shared/log/transcript';
import type { TurnPlan } from '#shared/plan/plan';
import { FOLD_SLOTS, MIN_SLOTS, slotWidthIn } from './strip';

/** About what a badge takes from the images, in pixels. The tiles give way if it takes more. */
const LETTER = 6;
const PADDING = 16;

export interface BadgePlace {
  /** `over` covers the oldest elided images. */
  side: 'before' | 'after' | 'over';
  /** In pixels, as is what it leaves for the tiles. */
  width: number;
  stripRoom: number;
}

/** A badge takes whole slots, and in a full row the oldest, so that the tiles line up with other rows'. */
export function placeBadge(label: string, { turn, sent }: TurnPlan, room: number): BadgePlace {
  const slot = slotWidthIn(room);
  const width = slot * Math.ceil((label.length * LETTER + PADDING) / slot);
  const stripRoom = room - width;
  const after = imagesLeftBehind(turn);
  if ((turn.extent.images - after) * slot <= stripRoom) return { side: 'after', width, stripRoom };
  const leadingElided = (sent[0]?.[0] ?? turn.extent.images + 1) - 1 - after;
  return Math.round(stripRoom / slot) < MIN_SLOTS && leadingElided >= FOLD_SLOTS
    ? { side: 'over', width: FOLD_SLOTS * slot, stripRoom: room }
    : { side: 'before', width, stripRoom };
}
