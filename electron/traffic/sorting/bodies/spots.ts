import type { Spot } from '#shared/bodies/rewrite';
import { complement, type Selection, selectionOf } from '#shared/budget/selection';
import type { Entry, History } from '#shared/log/history';
import { imagesIn } from '#shared/log/wire';
import type { Item, TrafficPart } from '../../exchange';
import { keyOf } from '../keys';

/** Where in the history a request's blocks are. Those of a result whose call it lacks are there one by one. */
export type Places = ReadonlyMap<Item['block'], number | undefined>;

/** Gives each picture of a result its image. Agents prune the oldest, so they are matched from the newest back. */
function resultSpot(parts: TrafficPart[], block: number, entry: Entry): Spot {
  const known = imagesIn(entry.block).map(keyOf);
  const first = entry.end.images - known.length + 1;
  const free = new Set(known.keys());
  const isWhole = parts.filter(({ type }) => type === 'picture').length >= known.length;
  let end = known.length;
  const spots = parts.toReversed().map((part): Spot => {
    if (part.type !== 'picture' || end === 0) return {};
    const same = isWhole ? -1 : known.lastIndexOf(keyOf(part), end - 1);
    end = same < 0 ? end - 1 : same;
    free.delete(end);
    return { image: first + end };
  });
  const inside = [...free].map((index) => ({ image: first + index }));
  return { block, parts: spots.reverse(), inside: inside.length > 0 ? inside : undefined };
}

/** A spot for each item, and the blocks of the history that have none. */
export function spotsOf(
  items: Item[],
  places: Places,
  { entries, start }: History,
): { spots: Spot[]; omitted: Selection } {
  const held = new Set(places.values());

  /** The images that followed a block of the user's, and that the agent has deleted. */
  function deletedAfter(place: number): Spot[] | undefined {
    const after: Spot[] = [];
    for (let block = place + 1; entries[block]?.block.type === 'image' && !held.has(block); block++) {
      after.push({ block, image: entries[block]?.end.images });
      held.add(block);
    }
    return after.length > 0 ? after : undefined;
  }

  function spotOf(own: Item['block']): Spot {
    const block = places.get(own);
    const entry = entries[block ?? -1];
    if (block === undefined || !entry)
      return own.type === 'tool_result' ? { parts: own.parts.map(spotOf) } : {};
    if (own.type === 'tool_result') return resultSpot(own.parts, block, entry);
    const image = entry.block.type === 'image' ? entry.end.images : undefined;
    return { block, image, after: entry.role === 'user' ? deletedAfter(block) : undefined };
  }

  const spots = items.map(({ block }) => spotOf(block));
  const numbers = [...held].flatMap((place) => (place === undefined ? [] : place + 1));
  return { spots, omitted: complement(selectionOf(numbers), entries.length, start.blocks) };
}
