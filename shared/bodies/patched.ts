import { PLACEHOLDER } from '../budget/apis';
import { applyWithin } from '../budget/apply';
import type { PromptBlock } from '../budget/decide';
import { selectImages } from '../budget/images';
import { canMark, chooseMarks, PREAMBLE, type Row } from '../budget/marks';
import { firstFailing } from '../budget/search';
import {
  countOf,
  firstDifference,
  includes,
  type Selection,
  selectionOf,
  spellOut,
  sumOver,
  union,
} from '../budget/selection';
import { text } from '../log/content';
import type { Conversation } from '../log/conversation';
import type { Entry } from '../log/history';
import { type Budget, imageBudgetOf, resultsKept } from '../log/options';
import type { Asked, BodyFacts, PatchFacts } from '../log/other-agent';
import type { Turn } from '../log/transcript';
import { isThinking, jsonLength, type WireObject, wireBlock } from '../log/wire';
import { blockTokens } from '../models/tokens';
import { type Candidate, HOUR_BYTES, MARK_BYTES } from '../plan/weights';
import { isBareString } from './bare-strings';
import { LIST_BYTES } from './rewrite';

// A what-if of a recorded turn is what the proxy would make of the agent's request. The body comes from the proxy's
// own code. So do the images and the marks of the plan, which is weighed from the log alone.

export interface Patched extends Candidate {
  marks: number[];
  bytes: number;
}

/** The blocks of the agent's body, and where each is in the history. */
interface View extends Row {
  placeOf(index: number): number;
}

function viewOf({ history }: Conversation, { start, extent }: Turn, { sent, foreign }: Asked): View {
  const { entries } = history;
  const isWhole = foreign.omitted.length === 0 && countOf(sent) === extent.images;
  // The usual case, which takes no time. `unseen` tells of blocks that take no mark.
  if (isWhole && start.blocks === 0 && !extent.unseen)
    return { blocks: entries, end: extent.blocks, placeOf: (index) => index };
  const places: number[] = [];
  const blocks: (PromptBlock & Pick<Entry, 'role'>)[] = [];
  for (const [offset, { role, block, end, firstCall, ...entry }] of entries
    .slice(start.blocks, extent.blocks)
    .entries()) {
    if (includes(foreign.omitted, start.blocks + offset + 1)) continue;
    places.push(start.blocks + offset);
    blocks.push({
      role,
      imagesSoFar: countOf(sent, end.images),
      canMark: block.type === 'other' ? canMark(block.block) : entry.canMark,
      firstCall: firstCall && firstFailing(places.length, (index) => (places[index] ?? 0) < firstCall),
    });
  }
  return { blocks, end: blocks.length, placeOf: (index) => places[index] ?? PREAMBLE };
}

/** The images that stay, of those that the agent asked to send. The proxy counts them from 1 in the body. */
function keptOf(asked: Selection, budget: Budget): Selection {
  const count = countOf(asked);
  const kept = selectImages({ after: 0, last: count, unusable: [] }, imageBudgetOf(budget));
  if (asked.at(-1)?.[1] === count) return kept;
  return selectionOf(spellOut(asked).filter((_, index) => includes(kept, index + 1)));
}

function marksOf(
  candidate: Pick<Candidate, 'conversation' | 'turn' | 'budget'>,
  asked: Asked,
  facts: PatchFacts,
): { all: { at: number; lastsAnHour: boolean }[]; bytes: number } {
  if (!facts.marks) return { all: [], bytes: 0 };
  const { own, preambleBytes } = facts.marks;
  const view = viewOf(candidate.conversation, candidate.turn, asked);
  const inView = own.map((mark) => ({
    ...mark,
    at: firstFailing(view.end, (index) => view.placeOf(index) <= mark.at) - 1,
  }));
  const { kept, added } = chooseMarks(view, inView, imageBudgetOf(candidate.budget));
  const placed = added.filter(({ at }) => at !== PREAMBLE || preambleBytes !== undefined);
  let bytes = kept.reduce((sum, mark) => sum + mark.bytes, 0);
  for (const { at, lastsAnHour } of placed) {
    const list =
      at === PREAMBLE ? (preambleBytes ?? 0) : isBareString(candidate, view.placeOf(at)) ? LIST_BYTES : 0;
    bytes += MARK_BYTES + list + (lastsAnHour ? HOUR_BYTES : 0);
  }
  const all = [...kept, ...placed].map(({ at, lastsAnHour }) => ({ at: view.placeOf(at), lastsAnHour }));
  return { all: all.sort((a, b) => a.at - b.at), bytes };
}

/** The thinking that follows the first elided image, where the proxy has to take it out. Blocks count from 1. */
function strippedOf(
  { history }: Conversation,
  turn: Turn,
  asked: Asked,
  sent: Selection,
): { blocks: number[]; bytes: number } {
  const from = history.image(firstDifference(asked.sent, sent))?.block ?? Infinity;
  const thoughts = history.entries
    .slice(from, turn.extent.blocks)
    .filter(({ block, end }) => isThinking(block) && !includes(asked.foreign.omitted, end.blocks));
  return {
    blocks: thoughts.map(({ end }) => end.blocks),
    bytes: thoughts.reduce((sum, { block }) => sum + jsonLength(wireBlock(block, () => ({}))) + 1, 0),
  };
}

/** Where an agent's own edits still show in what the proxy sends. Its pruning does not, if its placeholder is ours. */
export function editShowing(asked: Asked['foreign'], stored: BodyFacts | undefined): number | undefined {
  return asked.placeholder === PLACEHOLDER ? stored?.editedAt : asked.editedAt;
}

/**
 * Undefined for a turn that did not pass the proxy. Likewise for a what-if that no proxy could apply, in a recording
 * that has no budget: one that brings back images that the agent had pruned.
 */
export function askedOfProxy(conversation: Conversation, turn: Turn, budget: Budget): Asked | undefined {
  const { request, start, extent } = turn;
  if (!request?.foreign?.stored?.patch || resultsKept(budget)) return undefined;
  const asked = request.asked ?? { ...request, foreign: request.foreign };
  const restores = countOf(asked.sent) < Math.min(imageBudgetOf(budget).keep, extent.images - start.images);
  return restores && !request.asked && !conversation.run.isBudgetChosen ? undefined : asked;
}

/** Undefined where `askedOfProxy` is. */
export function planPatched(conversation: Conversation, turn: Turn, budget: Budget): Patched | undefined {
  const asked = askedOfProxy(conversation, turn, budget);
  const { evidence, stored } = turn.request?.foreign ?? {};
  if (!asked || !stored?.patch) return undefined;
  const { patch } = stored;

  const sent = keptOf(asked.sent, budget);
  const marks = marksOf({ conversation, turn, budget }, asked, patch);
  const stripped = patch.stripsThinking
    ? strippedOf(conversation, turn, asked, sent)
    : { blocks: [], bytes: 0 };
  const images =
    sumOver(sent, conversation.history.imageTotals.bytes) + Math.round(countOf(sent) * patch.perImage);
  const style = {
    isOurs: false,
    isPatched: true,
    evidence,
    stored,
    omitted: patch.stripsThinking ? union(asked.foreign.omitted, stripped.blocks) : asked.foreign.omitted,
    editedAt: editShowing(asked.foreign, stored),
    extraTokens:
      asked.foreign.extraTokens + (countOf(asked.sent) - countOf(sent)) * blockTokens(text(PLACEHOLDER)),
    marksPreamble: marks.all.some(({ at }) => at === PREAMBLE),
    hourMarks: marks.all.flatMap(({ at, lastsAnHour }) => (lastsAnHour ? at : [])),
  };
  return {
    conversation,
    turn,
    budget,
    sent,
    style,
    marks: [...new Set(marks.all.flatMap(({ at }) => (at === PREAMBLE ? [] : at)))],
    bytes: patch.bareBytes + images + marks.bytes - stripped.bytes,
  };
}

export function patchedBody({ turn, budget }: Candidate, asked: WireObject): WireObject {
  const api = turn.request?.foreign?.stored?.patch?.api;
  return applyWithin(asked, budget, { api, model: turn.envelope.setup.model }).body;
}
