import { claudeImages, innerBlocks } from './apis';
import { type Choice, decide, lastMarkable, type PromptBlock } from './decide';
import type { ImageBudget } from './images';
import { isObject, type Json, objectsIn } from './json';
import { firstFailing } from './search';

// Fits the budget's cache marks into a Messages body that may have marks of its own.

const MOST_MARKS = 4;
/** How many blocks before a mark the API looks for a cached prefix. */
export const LOOK_BACK = 20;
/** Where the tools and the system prompt stand, among the blocks of the messages. */
export const PREAMBLE = -1;
const MARKABLE = ['text', 'image', 'document', 'search_result', 'tool_use', 'tool_result'];

/** The blocks of a body's messages: those before `end`, so that many turns can share one list. */
export interface Row {
  blocks: readonly (PromptBlock & { role: unknown })[];
  end: number;
}

/** A block of the messages, by its address, since eliding and marking replace blocks. */
interface Place extends PromptBlock {
  role: unknown;
  message: Json;
  index: number;
}

interface Mark {
  at: number;
  lastsAnHour: boolean;
}

interface OwnMark extends Mark {
  /** The object that carries it, which for a top-level mark is the body. */
  holder: Json;
}

function blocksOf(content: unknown): Json[] {
  return typeof content === 'string' ? [{ type: 'text', text: content }] : objectsIn(content);
}

export function canMark({ type, text }: Json): boolean {
  return MARKABLE.includes(String(type)) && (type !== 'text' || /\S/.test(String(text ?? '')));
}

export function placesIn(body: Json): Place[] {
  const places: Place[] = [];
  let imagesSoFar = 0;
  let firstCall: number | undefined;
  for (const message of objectsIn(body.messages)) {
    const blocks = blocksOf(message.content);
    if (message.role === 'assistant') {
      const first = places.length + blocks.findIndex(({ type }) => type === 'tool_use');
      firstCall = blocks.some(({ toolset_name }) => toolset_name) ? first : undefined;
    }
    for (const [index, block] of blocks.entries()) {
      imagesSoFar += claudeImages([block]).length;
      const isOfCall = block.type === 'tool_use' || block.type === 'tool_result';
      places.push({
        role: message.role,
        message,
        index,
        imagesSoFar,
        canMark: canMark(block) && message.role !== 'system',
        firstCall: isOfCall ? firstCall : undefined,
      });
    }
  }
  return places;
}

function markOn(holder: Json, at: number): OwnMark[] {
  const mark = holder.cache_control;
  return mark ? [{ at, holder, lastsAnHour: isObject(mark) && mark.ttl === '1h' }] : [];
}

function marksIn(blocks: unknown, at: number): OwnMark[] {
  return objectsIn(blocks).flatMap((block) => [...marksIn(innerBlocks(block), at), ...markOn(block, at)]);
}

/** In the order that the API reads them. */
export function ownMarks(body: Json, places: Place[]): OwnMark[] {
  return [
    ...marksIn(body.tools, PREAMBLE),
    ...marksIn(body.system, PREAMBLE),
    ...places.flatMap(({ message, index }, at) => marksIn([blocksOf(message.content)[index]], at)),
    ...markOn(body, lastMarkable(places, places.length)),
  ];
}

/** Makes a list of a bare string, which cannot carry a mark. */
function blockAt(owner: Json, field: string, index: number): Json | undefined {
  if (typeof owner[field] === 'string') owner[field] = blocksOf(owner[field]);
  return objectsIn(owner[field])[index];
}

export function endOfPreamble(body: Json): Json | undefined {
  const last = blocksOf(body.system).findLastIndex(canMark);
  if (last >= 0) return blockAt(body, 'system', last);
  return objectsIn(body.tools).findLast(({ defer_loading }) => !defer_loading);
}

/** The request before this one ended where the last reply begins. Zero where there was none. */
function endOfPrevious({ blocks, end }: Row): number {
  let index = end;
  // Back over any start of a reply, the newest blocks of the user's, and the reply before them.
  for (const isReply of [true, false, true])
    while (index > 0 && (blocks[index - 1]?.role === 'assistant') === isReply) index--;
  return index;
}

/** The marks worth a slot, the most valuable first: the agent's own, or the block that a new one goes on. */
function rank<Own extends Mark>(
  own: Own[],
  choice: Choice,
  { blocks, end }: Row,
  keep: number,
): (Own | number)[] {
  const { frontier, tail, marks, editsNext } = choice;
  const at = (block: number): Own | number => own.findLast((mark) => mark.at === block) ?? block;
  const isVital = (block: number): boolean => block === frontier || block === tail;
  const preamble = own.filter((mark) => mark.at === PREAMBLE).reverse();
  const lasting = own.filter((mark) => mark.at !== PREAMBLE && (mark.at <= frontier || !editsNext));
  // An agent that prunes too edits its oldest image, which may lie beyond the frontier's look-back.
  const hasElided = (blocks[end - 1]?.imagesSoFar ?? 0) > keep;
  const oldest = firstFailing(end, (index) => blocks[index]?.imagesSoFar === 0);
  const beforeOldest = lastMarkable(blocks, blocks[oldest]?.firstCall ?? oldest);
  const ranked = [
    ...marks.filter(isVital).map(at),
    ...(preamble.length > 0 ? preamble : [PREAMBLE]),
    ...marks.filter((block) => !isVital(block)).map(at),
    ...(hasElided && beforeOldest >= LOOK_BACK ? [at(beforeOldest)] : []),
    ...lasting,
  ];
  return [...new Set(ranked)];
}

/** Which of the agent's `own` marks stay, and which are added. The preview and the body both follow this. */
export function chooseMarks<Own extends Mark>(
  row: Row,
  own: Own[],
  budget: ImageBudget,
): { kept: Own[]; added: Mark[] } {
  const choose = (end: number, previous?: Choice): Choice =>
    decide({ blocks: row.blocks, start: 0, end, unusable: [] }, budget, previous);
  const previousEnd = endOfPrevious(row);
  // A first request may be the only one, as with an agent that starts afresh each step: a write would be wasted.
  const opening = own.some(({ at }) => at === PREAMBLE) ? own : [...own, PREAMBLE];
  const ranked =
    previousEnd > 0 ? rank(own, choose(row.end, choose(previousEnd)), row, budget.keep) : opening;
  const chosen = ranked.slice(0, MOST_MARKS);

  // Marks of an hour must come first. An agent that asks for nothing shorter in its messages is slow.
  const lastHour = own.findLast((mark) => mark.lastsAnHour)?.at ?? -Infinity;
  const hourUpTo = lastHour > PREAMBLE && own.every((mark) => mark.lastsAnHour) ? Infinity : lastHour;
  return {
    kept: own.filter((mark) => chosen.includes(mark)),
    added: chosen.flatMap((at) => (typeof at === 'number' ? { at, lastsAnHour: at <= hourUpTo } : [])),
  };
}

/** `places` are from before eliding, and `body` from after it. */
export function markBody(body: Json, places: Place[], budget: ImageBudget): void {
  const own = ownMarks(body, places);
  const { kept, added } = chooseMarks({ blocks: places, end: places.length }, own, budget);
  for (const mark of own) if (!kept.includes(mark)) delete mark.holder.cache_control;
  for (const { at, lastsAnHour } of added) {
    const place = places[at];
    const block = place ? blockAt(place.message, 'content', place.index) : endOfPreamble(body);
    if (block) block.cache_control = { type: 'ephemeral', ...(lastsAnHour && { ttl: '1h' }) };
  }
}
