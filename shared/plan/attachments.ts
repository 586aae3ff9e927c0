import { plural } from '../format';
import { type Image, isAttachment } from '../log/content';
import type { Conversation } from '../log/conversation';
import type { Keep } from '../log/options';

/** The pinned attachments that the last request could choose from, ready to go with another message. */
export function pinnedAttachments(conversation: Conversation): Image[] {
  const { history, budget, turns } = conversation;
  return history.images
    .slice(history.start.images, turns.at(-1)?.extent.images ?? 0)
    .filter(
      ({ number, image }) =>
        isAttachment(image) && budget.pins?.includes(conversation.pinFor(number)) && !history.lossOf(image),
    )
    .map(({ image }) => ({ ...image, pinned: true }));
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
  const { next, budget } = conversation;
  const attached = next.messages.flatMap(({ parts }) => parts.filter(isAttachment));
  const pins =
    budget.pins?.filter(
      (pin) => pin > conversation.pinFor(next.start.images) && pin <= conversation.pinFor(next.extent.images),
    ) ?? [];
  return describeCrowding(budget.keep, attached.length, pins.length);
}
