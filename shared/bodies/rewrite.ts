import { CACHE_MARK, HOUR_MARK, type WireObject, wireText } from '../log/wire';

// Changes the images and cache marks of a Messages body that another agent wrote, and nothing else.

/** What one block of a body stands for in its conversation's history. */
export interface Spot {
  /** The index of the history's block. */
  block?: number;
  /** The number of the image that it is, or is the placeholder of. */
  image?: number;
  /** For a tool result: one for each block of its content. */
  parts?: Spot[];
  /** Images that the agent deleted without a placeholder: from its content, and from just after it. */
  inside?: Spot[];
  after?: Spot[];
}

export interface Changes {
  /** The image, or its placeholder. */
  render(image: number): WireObject;
  marks: readonly number[];
  /** As in a plan's style. */
  hourUpTo?: number;
  /** False leaves the tools and the system prompt as they are. */
  marksPreamble?: boolean;
  /** Images to send whose blocks the agent deleted, in order. Each gets a message of its own. */
  restored: readonly { block: number; image: number }[];
}

export function blocksOf(content: unknown): WireObject[] {
  if (typeof content === 'string') return [{ type: 'text', text: content }];
  return Array.isArray(content) ? content : [];
}

export function unmarked(block: WireObject): WireObject {
  if (block?.cache_control === undefined) return block;
  const { cache_control: _mark, ...rest } = block;
  return rest;
}

/** What a mark adds to content that is a bare string, which has to become a list to carry it. */
export const LIST_BYTES = JSON.stringify([wireText('')]).length - '""'.length;

export function messageAround(image: WireObject): WireObject {
  return { role: 'user', content: [image] };
}

/** The mark for a block, or at -1 for the tools and system prompt. */
function markAt(block: number, hourUpTo = -Infinity): WireObject {
  return block <= hourUpTo ? HOUR_MARK : CACHE_MARK;
}

function rewriteContent(content: unknown, spots: Spot[], changes: Changes, added: Spot[] = []): unknown {
  const rewrite = (original: WireObject, spot: Spot = {}): WireObject[] => {
    let block = spot.image ? changes.render(spot.image) : unmarked(original);
    if (spot.parts) {
      const inner = rewriteContent(block.content, spot.parts, changes, spot.inside);
      if (inner !== block.content) block = { ...block, content: inner };
    }
    if (changes.marks.includes(spot.block ?? -1))
      block = { ...block, ...markAt(spot.block ?? -1, changes.hourUpTo) };
    return [block, ...(spot.after ?? []).flatMap((each) => rewrite({}, each))];
  };
  const before = blocksOf(content);
  const blocks = [
    ...before.flatMap((block, index) => rewrite(block, spots[index])),
    ...added.flatMap((spot) => rewrite({}, spot)),
  ];
  if (blocks.length === before.length && blocks.every((block, index) => block === before[index]))
    return content;
  // The API takes an empty string, but no empty block.
  return content === '' ? blocks.slice(1) : blocks;
}

/** Leaves one mark, at the end of the system prompt or else of the tools. */
function markPreamble(body: WireObject, mark: WireObject): WireObject {
  const marked = { ...body };
  const fields = ['tools', 'system'].filter((name) => body[name] && blocksOf(body[name]).length > 0);
  for (const name of fields) {
    const blocks = blocksOf(body[name]).map(unmarked);
    marked[name] = name === fields.at(-1) ? blocks.with(-1, { ...blocks.at(-1), ...mark }) : blocks;
  }
  return marked;
}

/** `spots` has one for each block of the body's messages, in order. */
export function rewriteBody(body: WireObject, spots: Spot[], changes: Changes): WireObject {
  const messages: WireObject[] = [];
  const waiting = [...changes.restored];
  let [taken, opening] = [0, 0];
  const restoreBefore = (block: number): void => {
    for (let next = waiting[0]; next && next.block < block; next = waiting[0]) {
      messages.splice(opening++, 0, messageAround(changes.render(next.image)));
      waiting.shift();
    }
  };
  for (const message of blocksOf(body.messages)) {
    const own = spots.slice(taken, taken + blocksOf(message.content).length);
    taken += own.length;
    // Nothing may come between a call and its result.
    if (!own.some(({ parts }) => parts)) opening = messages.length;
    restoreBefore(Math.max(...own.map(({ block }) => block ?? -1)));
    messages.push({ ...message, content: rewriteContent(message.content, own, changes) });
  }
  opening = messages.length;
  restoreBefore(Infinity);
  return {
    ...(changes.marksPreamble === false ? body : markPreamble(unmarked(body), markAt(-1, changes.hourUpTo))),
    messages,
  };
}
