import { plural } from '../format';
import { type Image, isAttachment } from '../log/content';
import type { Conversation } from '../log/conversation';
import type { Keep } from '../log/options';

/** The pinned images since the latest summary, up to the number `last`. */
function pinnedUpTo(conversation: Conversation, last: number): Image[] {
  const { history, budget } = conversation;
  return history.images
    .slice(history.start.images, last)
    .filter(
      ({ number, image }) => budget.pins?.includes(conversation.pinFor(number)) && !history.lossOf(image),
    )
    .map(({ image }) => image);
}

/** The pinned attachments that the last request could choose from, ready to go with another message. */
export function pinnedAttachments(conversation: Conversation): Image[] {
  return pinnedUpTo(conversation, conversation.turns.at(-1)?.extent.images ?? 0)
    .filter(isAttachment)
    .map((image) => ({ ...image, pinned: true }));
}

/** How many pins compete for the places in the next request. */
export function countPins(conversation: Conversation): number {
  return conversation.budget.pins?.length ? pinnedUpTo(conversation, Infinity).length : 0;
}

/** Warns where N leaves no room for all that is `attached` to the next request, or for all the `pins`. */
export function describeCrowding(keep: Keep, attached: number, pins: number): string | undefined {
  if (keep === 'all' || attached === 0) return undefined;
  if (keep === 0) return 'N is 0, so no attached image is sent. Raise N.';
  if (pins >= keep)
    return `N is ${keep} and the newest screenshot takes one place, which leaves ${keep - 1} for ${plural(pins, 'pinned image')}. Raise N to ${pins + 1}, or pin fewer.`;
  return attached > keep
    ? `N is ${keep}, so not all ${attached} attached images are sent. Raise N.`
    : undefined;
}

/** The same for a conversation's next request. */
export function crowdingIn(conversation: Conversation): string | undefined {
  const attached = conversation.next.messages.flatMap(({ parts }) => parts.filter(isAttachment));
  return describeCrowding(conversation.budget.keep, attached.length, countPins(conversation));
}
