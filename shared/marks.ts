import type { History } from './history';
import { oldest, type Selection } from './selection';
import { isThinking } from './wire';

/** One turn's request, as far as marks care. */
export interface Cut {
  blocks: number;
  sent: Selection;
}

/** The last of the first `blocks` blocks that may carry a mark. Thinking may not. */
function lastMarkable(history: History, blocks: number): number {
  let index = blocks - 1;
  while (isThinking(history.entries[index]?.block)) index--;
  return index;
}

/** The last block that no later turn changes: the one before the oldest image still sent. */
function frontier(history: History, { blocks, sent }: Cut): number {
  return lastMarkable(history, history.image(oldest(sent) ?? 0)?.block ?? blocks);
}

/**
 * Marks the frontier, so that the next elision finds a cached prefix, and the previous turn's
 * frontier, which a jump of many images would leave beyond the API's look-back. The tail is only
 * worth its write price when the next turn will not edit what precedes it.
 */
export function placeMarks(
  history: History,
  cut: Cut,
  previous: Cut | undefined,
  elidesNext: boolean,
): number[] {
  const marks = [frontier(history, cut)];
  if (previous) marks.push(frontier(history, previous));
  if (!elidesNext) marks.push(lastMarkable(history, cut.blocks));
  return marks.filter((mark, index) => mark >= 0 && marks.indexOf(mark) === index).sort((a, b) => a - b);
}
