import { LOOK_BACK } from '../budget/marks';
import type { TurnPlan } from '../plan/plan';
import { repeatedBlocks, sharedPrompt } from '../plan/prefix';

/** A mark on the tools or the system prompt counts as one on the block before the first. */
const SYSTEM_MARK = -1;
const HOUR_MS = 60 * 60_000;
/** How long an entry lasts after its last use, unless its mark asked for an hour. */
export const CACHE_LIFETIME_MS = 5 * 60_000;

interface CacheEntry {
  writer: TurnPlan;
  usedAt: number;
  lifetimeMs: number;
  /** An earlier entry at the same place. */
  older: CacheEntry | undefined;
}

/** A request's prompt as the API sees it. Places in it are counted in blocks, and 0 is the system prompt's end. */
export interface CachedPrompt {
  plan: TurnPlan;
  at: number;
  tokensWithin(blocks: number): number;
  isDropped(block: number): boolean;
}

/** What one request does with the cache, in tokens. */
export interface CacheUse {
  read: number;
  written: number;
  /** The part of `written` that lasts an hour. */
  writtenForAnHour: number;
  /** Whether it would have read more, had an entry not run out. */
  isExpired: boolean;
}

/** A mark on one of a toolset's calls, or of its results, takes effect after the last of them. */
function placeOf(mark: number, { conversation: { history }, turn }: TurnPlan): number {
  const block = mark === SYSTEM_MARK ? undefined : history.entries[mark]?.block;
  const call = block?.type === 'tool_result' ? block.call : block;
  let place = mark + 1;
  if (call?.type !== 'tool_use' || !call.toolset_name) return place;
  while (place < turn.extent.blocks && history.entries[place]?.block.type === block?.type) place++;
  return place;
}

/** Predicts the API's prompt cache from its documented rules. */
export class CacheModel {
  /** The newest entry at each place. */
  private readonly entries: (CacheEntry | undefined)[] = [];
  /** The furthest place at which the request in hand has met an entry that ran out. */
  private expiredAt = -1;

  /** Takes it that something before the session cached about `tokens` of this prompt. */
  warm(prompt: CachedPrompt, tokens: number): void {
    const { plan, at } = prompt;
    const distance = (place: number): number => Math.abs(prompt.tokensWithin(place) - tokens);
    let nearest = 0;
    for (let place = 1; place <= plan.turn.extent.blocks; place++) {
      if (distance(place) < distance(nearest)) nearest = place;
    }
    if (distance(nearest) < tokens) this.write(plan, nearest, at, CACHE_LIFETIME_MS);
  }

  /** Lets a fresh prompt find what was cached of the blocks that it opens with again. Tells whether that is all. */
  carryOver(previous: TurnPlan, fresh: TurnPlan): boolean {
    if (previous.turn.envelope.preamble !== fresh.turn.envelope.preamble) return false;
    const repeated = repeatedBlocks(previous, fresh);
    for (let count = repeated; count > 0; count--) {
      const place = previous.turn.start.blocks + count;
      const entry = this.entries[place];
      if (entry && sharedPrompt(entry.writer, previous) >= place)
        this.write(fresh, fresh.turn.start.blocks + count, entry.usedAt, entry.lifetimeMs);
    }
    return previous.marks.every((mark) => mark < previous.turn.start.blocks + repeated);
  }

  /** A prefix under `minimumTokens` is not cached, and a request that failed leaves nothing behind. */
  use(prompt: CachedPrompt, minimumTokens: number): CacheUse {
    const { plan, at } = prompt;
    const { marks, style } = plan;
    let [read, readUpTo, cached, cachedForAnHour] = [0, -1, 0, 0];
    const found: CacheEntry[] = [];
    const fresh: [place: number, lifetimeMs: number][] = [];
    this.expiredAt = -1;
    for (const mark of style.marksPreamble ? [SYSTEM_MARK, ...marks] : marks) {
      const place = placeOf(mark, plan);
      const tokens = prompt.tokensWithin(place);
      if (tokens < minimumTokens) continue;
      const lastsAnHour = style.hourMarks?.includes(mark) || mark <= (style.hourUpTo ?? -Infinity);
      cached = tokens;
      if (lastsAnHour) cachedForAnHour = tokens;
      const hit = this.lookBack(prompt, place);
      if (hit) found.push(hit.entry);
      if (hit && hit.place > readUpTo) {
        readUpTo = hit.place;
        read = hit.place === place ? tokens : prompt.tokensWithin(hit.place);
      }
      if (hit?.place !== place) fresh.push([place, lastsAnHour ? HOUR_MS : CACHE_LIFETIME_MS]);
    }
    if (plan.turn.failure === undefined) {
      for (const entry of found) entry.usedAt = at;
      for (const [place, lifetimeMs] of fresh) this.write(plan, place, at, lifetimeMs);
    }
    return {
      read,
      written: Math.max(0, cached - read),
      writtenForAnHour: Math.max(0, cachedForAnHour - read),
      isExpired: this.expiredAt > readUpTo,
    };
  }

  private write(writer: TurnPlan, place: number, usedAt: number, lifetimeMs: number): void {
    this.entries[place] = { writer, usedAt, lifetimeMs, older: this.entries[place] };
  }

  private lookBack(prompt: CachedPrompt, from: number): { place: number; entry: CacheEntry } | undefined {
    const { plan, at } = prompt;
    const { entries: blocks } = plan.conversation.history;
    let following: string | undefined;
    // The system prompt comes just before a summary, whatever the history has between them.
    const first = plan.turn.start.blocks + 1;
    for (let place = from, positions = 0; place >= 0; place = place === first ? 0 : place - 1) {
      if (prompt.isDropped(place - 1)) continue;
      const type = place > 0 ? (blocks[place - 1]?.block.type ?? '') : 'system';
      // A run of calls, or of results, counts as one position.
      if (type !== following || !type.startsWith('tool_')) positions++;
      if (positions > LOOK_BACK) return undefined;
      following = type;
      for (let entry = this.entries[place]; entry; entry = entry.older) {
        if (sharedPrompt(entry.writer, plan) < place) continue;
        if (at - entry.usedAt < entry.lifetimeMs) return { place, entry };
        this.expiredAt = Math.max(this.expiredAt, place);
      }
    }
    return undefined;
  }
}
