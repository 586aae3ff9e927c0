import { ImageRef } from '#shared/log/content';
import type { SessionEvent, StartChore } from '#shared/log/events';

/** A copy with every string changed, however deep it lies, and the names of fields too. */
export function mapStrings<Item>(items: Item[], change: (text: string) => string): Item[] {
  function map(value: unknown): unknown {
    if (typeof value === 'string') return change(value);
    if (Array.isArray(value)) return value.map(map);
    if (typeof value !== 'object' || value === null) return value;
    return Object.fromEntries(Object.entries(value).map(([name, item]) => [change(name), map(item)]));
  }
  return map(items) as Item[];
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

/** Changes the chores that a session starts with, both where they are planned and where they are done. */
export function mapStartChores(event: SessionEvent, change: (chore: StartChore) => StartChore): SessionEvent {
  switch (event.type) {
    case 'start_planned':
      return { ...event, chores: event.chores.map(change) };
    case 'profile_loaded':
    case 'copied':
    case 'set_up':
    case 'pages_opened':
      return { ...change(event), at: event.at };
    default:
      return event;
  }
}
