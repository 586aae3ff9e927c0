import type { PromptBlock } from '../budget/decide';
import { LARGE_SIDE } from '../models/limits';
import { blockCounts, type Counts, loadsTool, type Tokenizer } from '../models/tokens';
import { type ImageTier, imageTokens } from '../models/vision';
import type { Image, Part, ReplyBlock } from './content';
import { numberWeight } from './placeholder';
import {
  type Block,
  imagesIn,
  isThinking,
  jsonLength,
  lengthAsBase64,
  type Role,
  type ToolResult,
  wireBlock,
  wireImage,
} from './wire';

/**
 * Running totals over blocks. Images, and the placeholders that replace them, weigh nothing here.
 * `blocks`, `images` and `results` number things, so they count on past a summary. The rest restart there.
 */
export interface Extent {
  blocks: number;
  images: number;
  bytes: number;
  /** Under the older tokenizer, and how many more the newer one makes. */
  tokens: number;
  surplus: number;
  /** Thinking blocks, and their share of `tokens`. They count as they did for the model that wrote them. */
  thoughts: number;
  thoughtTokens: number;
  /** The part of `thoughtTokens` that a later message from the user has finished. */
  finishedThoughtTokens: number;
  /** Tool results, and their share of `tokens` and `surplus`. */
  results: number;
  resultTokens: number;
  resultSurplus: number;
  /** How many deferred tools have been loaded. */
  loadedTools: number;
  /** The first thing so far whose tokens the body does not show. */
  unseen: string | undefined;
}

export interface Entry extends PromptBlock {
  role: Role;
  block: Block;
  /** The first turn that holds it. */
  turn: number;
  /** The history up to and including this block. */
  end: Extent;
}

export interface ImageEntry {
  /** Counts from 1. */
  number: number;
  image: Image;
  /** The index of the block that holds it. */
  block: number;
  /** The first turn that could send it. */
  turn: number;
  /** On a recall: the number of the image that it repeats. */
  original: number | undefined;
}

export interface Loss {
  /** The first turn that was planned without the image. */
  since: number;
  reason: string;
}

type ImageTotals = Record<'bytes' | 'screenshots' | 'large' | 'numberBytes' | 'numberTokens', number[]>;

const NOTHING: Extent = {
  blocks: 0,
  images: 0,
  bytes: 0,
  tokens: 0,
  surplus: 0,
  thoughts: 0,
  thoughtTokens: 0,
  finishedThoughtTokens: 0,
  results: 0,
  resultTokens: 0,
  resultSurplus: 0,
  loadedTools: 0,
  unseen: undefined,
};
const NONE_LOST: readonly number[] = [];
const EMPTY_OBJECT_LENGTH = jsonLength({});

/** Names what a block brings into the input without showing it. */
export function unseenIn(block: Block): string | undefined {
  if (block.type === 'tool_result') return block.parts.map(unseenIn).find(Boolean);
  if (block.type === 'image')
    return block.absence?.reason === 'url' || block.absence?.reason === 'file'
      ? 'an image by address'
      : undefined;
  if (block.type !== 'other') return undefined;
  const { type } = block.block;
  if (type === 'compaction') return 'compaction on the server';
  if (type === 'document' || type === 'container_upload') return 'a document';
  return /_tool_(use|result)$/.test(type) ? 'a server tool' : undefined;
}

function toolsLoadedBy(block: Block): number {
  if (block.type === 'tool_result') return block.parts.filter(toolsLoadedBy).length;
  return block.type === 'other' && loadsTool(block) ? 1 : 0;
}

/** What joins a block to the one before: a comma, or a new message around it. */
function jointLength(role: Role, previous: Entry | undefined): number {
  if (previous?.role === role) return 1;
  return jsonLength({ role, content: [] }) + (previous ? 1 : 0);
}

/**
 * The blocks of all messages in one row, with running totals. Every request is a stretch of it,
 * so a plan weighs a turn in constant time and without touching an image.
 */
export class History {
  readonly entries: Entry[] = [];
  readonly images: ImageEntry[] = [];
  /** The index of each tool result. */
  readonly resultBlocks: number[] = [];
  /** Index n covers images 1 to n. `bytes` is their length in a body; the last two, what numbers add to placeholders. */
  readonly imageTotals: ImageTotals = {
    bytes: [0],
    screenshots: [0],
    large: [0],
    numberBytes: [0],
    numberTokens: [0],
  };
  private readonly tokenTotals = new Map<ImageTier, number[]>();

  /** Where requests begin: the first block, or the latest summary. */
  start: Extent = NOTHING;
  /** Whether that is a fresh prompt of another agent's instead. */
  isFresh = false;

  /** The turn that new blocks go with. */
  private turn = 1;
  /** Messages must follow a turn's results, so they trail the other blocks until a request takes them. */
  private waiting: Part[] = [];
  /** Where the calls of the latest reply begin, if it uses a toolset. */
  private firstCall?: number;
  private readonly losses = new Map<Image, Loss>();
  private lostNumbers: { number: number; since: number }[] = [];

  get extent(): Extent {
    return this.extentOf(this.entries.length);
  }

  extentOf(blocks: number): Extent {
    // An index of -1 would be looked up by name, which is many times slower.
    return blocks > 0 ? (this.entries[blocks - 1]?.end ?? NOTHING) : NOTHING;
  }

  image(number: number): ImageEntry | undefined {
    return number > 0 && number <= this.images.length ? this.images[number - 1] : undefined;
  }

  /** Their numbers rise with each image of a result that goes ahead of them. */
  get waitingImages(): ImageEntry[] {
    return this.images.slice(this.extentOf(this.entries.length - this.waiting.length).images);
  }

  addWaiting(parts: Part[]): void {
    this.waiting.push(...parts);
    for (const part of parts) this.push('user', part);
  }

  /** We hold only a summary of the thinking, but `thinkingTokens` are billed when it is echoed. */
  addReply(blocks: ReplyBlock[], thinkingTokens: number | undefined, tokenizer: Tokenizer): void {
    const thinking = blocks.filter((block) => block.type === 'thinking');
    const calls = blocks.filter((block) => block.type === 'tool_use');
    const firstCall =
      this.entries.length - this.waiting.length + blocks.findIndex(({ type }) => type === 'tool_use');
    this.firstCall = calls.some((call) => call.toolset_name) ? firstCall : undefined;
    const billed = thinking.length === 1 ? thinking[0] : undefined;
    this.aheadOfWaiting(() => {
      for (const block of blocks) {
        const counts = blockCounts(block);
        const own = (block === billed ? thinkingTokens : undefined) ?? counts[tokenizer];
        this.push('assistant', block, isThinking(block) ? { older: own, newer: own } : counts);
      }
    });
  }

  addResult(result: ToolResult): void {
    this.aheadOfWaiting(() => this.push('user', result));
  }

  /** Makes `summary` the first block of later requests. */
  restartFrom(summary: Part): void {
    this.aheadOfWaiting(() => {
      this.restart();
      this.push('user', summary);
    });
  }

  /** Leaves every block so far out of later requests. */
  startAfresh(): void {
    this.restart();
    this.waiting = [];
    this.isFresh = true;
  }

  /** A request has taken every block so far, and none of them will move again. */
  endTurn(): void {
    this.waiting = [];
    this.turn++;
  }

  /** Makes plans pass over every image so far with this content. */
  lose(id: string, loss: Loss): void {
    for (const { image } of this.images) {
      if (image.ref.id === id && loss.since < (this.losses.get(image)?.since ?? Infinity))
        this.losses.set(image, loss);
    }
    this.numberLosses();
  }

  lossOf(image: Image): Loss | undefined {
    return this.losses.get(image);
  }

  /** The ascending numbers of the images in a turn's stretch that were lost by then. */
  lostAt({ number, start, extent }: { number: number; start: Extent; extent: Extent }): readonly number[] {
    if (this.lostNumbers.length === 0) return NONE_LOST;
    return this.lostNumbers
      .filter((lost) => lost.since <= number && lost.number > start.images && lost.number <= extent.images)
      .map((lost) => lost.number);
  }

  private restart(): void {
    const { blocks, images, results } = this.extent;
    this.start = { ...NOTHING, blocks, images, results };
    this.isFresh = false;
  }

  private numberLosses(): void {
    if (this.losses.size === 0) return;
    this.lostNumbers = this.images.flatMap(({ number, image }) => {
      const loss = this.losses.get(image);
      return loss ? [{ number, since: loss.since }] : [];
    });
  }

  private aheadOfWaiting(push: () => void): void {
    this.truncate(this.entries.length - this.waiting.length);
    push();
    for (const part of this.waiting) this.push('user', part);
    if (this.waiting.length > 0) this.numberLosses();
  }

  private push(role: Role, block: Block, { older: tokens, newer }: Counts = blockCounts(block)): void {
    const previous = this.entries.length > this.start.blocks ? this.entries.at(-1) : undefined;
    const before = previous?.end ?? this.start;
    const images = imagesIn(block);
    const bytes = jsonLength(wireBlock(block, () => ({}))) - images.length * EMPTY_OBJECT_LENGTH;
    const isResult = block.type === 'tool_result';
    const end: Extent = {
      blocks: before.blocks + 1,
      images: before.images + images.length,
      bytes: before.bytes + jointLength(role, previous) + bytes,
      tokens: before.tokens + tokens,
      surplus: before.surplus + newer - tokens,
      thoughts: before.thoughts + (isThinking(block) ? 1 : 0),
      thoughtTokens: before.thoughtTokens + (isThinking(block) ? tokens : 0),
      finishedThoughtTokens:
        role === 'user' && !isResult ? before.thoughtTokens : before.finishedThoughtTokens,
      results: before.results + (isResult ? 1 : 0),
      resultTokens: before.resultTokens + (isResult ? tokens : 0),
      resultSurplus: before.resultSurplus + (isResult ? newer - tokens : 0),
      loadedTools: before.loadedTools + toolsLoadedBy(block),
      unseen: before.unseen ?? unseenIn(block),
    };
    if (isResult) this.resultBlocks.push(before.blocks);
    this.entries.push({
      role,
      block,
      turn: this.turn,
      end,
      imagesSoFar: end.images,
      canMark: !isThinking(block),
      firstCall: isResult || block.type === 'tool_use' ? this.firstCall : undefined,
    });
    for (const image of images) this.pushImage(image, before.blocks);
  }

  /** Running totals of the images' tokens, worked out only for the tiers that are asked for. */
  imageTokenTotals(tier: ImageTier): readonly number[] {
    let totals = this.tokenTotals.get(tier);
    if (!totals) {
      totals = [0];
      this.tokenTotals.set(tier, totals);
    }
    for (let next = this.image(totals.length); next; next = this.image(totals.length)) {
      const { ref, detail } = next.image;
      totals.push((totals.at(-1) ?? 0) + imageTokens({ ...ref, detail }, tier));
    }
    return totals;
  }

  private truncate(blocks: number): void {
    if (blocks === this.entries.length) return;
    this.entries.length = blocks;
    this.resultBlocks.length = this.extent.results;
    this.images.length = this.extent.images;
    for (const totals of [...Object.values(this.imageTotals), ...this.tokenTotals.values()])
      totals.length = Math.min(totals.length, this.images.length + 1);
  }

  private pushImage(image: Image, block: number): void {
    const add = (totals: number[], amount: number): number => totals.push((totals.at(-1) ?? 0) + amount);
    const number = this.images.length + 1;
    const numeral = numberWeight(number);
    this.images.push({ number, image, block, turn: this.turn, original: this.originalOf(image) });
    add(this.imageTotals.bytes, jsonLength(wireImage(image, '')) + lengthAsBase64(image.ref.bytes));
    add(this.imageTotals.screenshots, image.kind === 'screenshot' ? 1 : 0);
    add(this.imageTotals.large, Math.max(image.ref.width, image.ref.height) > LARGE_SIDE ? 1 : 0);
    add(this.imageTotals.numberBytes, numeral.bytes);
    add(this.imageTotals.numberTokens, numeral.tokens);
  }

  /** A what-if that adds or removes diffs numbers the images otherwise than the log does. */
  private originalOf({ recalls, ref }: Image): number | undefined {
    if (recalls === undefined || this.image(recalls)?.image.ref.id === ref.id) return recalls;
    return this.images.find(({ image }) => image.ref.id === ref.id)?.number;
  }
}
