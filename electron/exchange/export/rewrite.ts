import { ImageRef } from '#shared/content';
import type { SessionEvent } from '#shared/events';

/** A copy with every string changed, however deep it lies. */
export function mapStrings(events: SessionEvent[], change: (text: string) => string): SessionEvent[] {
  const revive = (_key: string, value: unknown): unknown =>
    typeof value === 'string' ? change(value) : value;
  return events.map((event) => JSON.parse(JSON.stringify(event), revive));
}

/** Finds them by shape, so that no kind of event can keep one from an export. */
export function refsIn(value: unknown): ImageRef[] {
  if (typeof value !== 'object' || value === null) return [];
  const ref = 'mediaType' in value ? ImageRef.safeParse(value).data : undefined;
  return ref ? [ref] : Object.values(value).flatMap(refsIn);
}

export function distinct<Item extends { id: string }>(items: Item[]): Item[] {
  return [...new Map(items.map((item) => [item.id, item])).values()];
}
