import { apiOf, imagesOf } from '../budget/apis';
import { countOf, includes, type Selection, spellOut, sumOver } from '../budget/selection';
import { type Image, text } from '../log/content';
import type { Conversation } from '../log/conversation';
import { resultsKept } from '../log/options';
import type { Turn } from '../log/transcript';
import { clearingField, jsonLength, type WireObject, wireImage, wireText } from '../log/wire';
import { blockTokens } from '../models/tokens';
import { abandonedBlocks } from '../plan/abandoned';
import { OUR_STYLE, type Style } from '../plan/style';
import { type Candidate, HOUR_BYTES, MARK_BYTES } from '../plan/weights';
import { isBareString } from './bare-strings';
import { patchedBody } from './patched';
import { LIST_BYTES, messageAround, rewriteBody, type Spot } from './rewrite';

// A what-if of another agent's turn is its stored body with other images and marks. This builds that body,
// and weighs it from the log alone.

export interface StoredBody {
  /** The JSON that went out, where the log has it. */
  sent?: WireObject;
  /** The agent's own, where the proxy changed it. The fields below are then about this. */
  asked?: WireObject;
  /** The same as a Messages body, where it is not one. */
  translated?: WireObject;
  /** Whether a credential was taken out. */
  isRedacted?: boolean;
  spots: Spot[];
}

const MESSAGE_BYTES = jsonLength(messageAround({})) - jsonLength({}) + 1;

function placeholderOf({ request, envelope }: Turn): string {
  return (request?.asked ?? request)?.foreign?.placeholder ?? envelope.setup.placeholder;
}

/** How many of the selected images lie in the omitted blocks. */
function countOmitted({ history }: Conversation, omitted: Selection, images: Selection): number {
  const upTo = (blocks: number): number => countOf(images, history.extentOf(blocks).images);
  return omitted.reduce((sum, [first, last]) => sum + upTo(last) - upTo(first - 1), 0);
}

/** Marks of an hour must come first. As in the budget, an agent that asks for nothing shorter gets them throughout. */
function hourUpTo({ request }: Turn): number | undefined {
  const hourMarks = request?.foreign?.hourMarks ?? [];
  const last = hourMarks.at(-1);
  if (!request || last === undefined || last < 0) return last;
  return request.marks.every((mark) => hourMarks.includes(mark)) ? Infinity : last;
}

/** How a turn is written when it sends other images: as its agent wrote it, if that is known. */
export function whatIfStyle(conversation: Conversation, turn: Turn, sent: Selection): Style {
  const other = turn.request?.foreign;
  if (!other?.stored) {
    const abandoned = abandonedBlocks(turn);
    return abandoned.length > 0 ? { ...OUR_STYLE, omitted: abandoned } : OUR_STYLE;
  }
  const { evidence, stored } = other;
  const { placeholder, extraTokens: asked } = turn.request?.asked?.foreign ?? other;
  const { omitted, editedAt } = stored;
  const all: Selection = [[turn.start.images + 1, turn.extent.images]];
  const held = (images: Selection): number => countOf(images) - countOmitted(conversation, omitted, images);
  const added = held(all) - held(sent) - stored.placeholders;
  const extraTokens = asked + added * blockTokens(text(placeholderOf(turn)));
  return {
    isOurs: false,
    evidence,
    omitted,
    editedAt,
    extraTokens,
    marksPreamble: true,
    hourUpTo: hourUpTo(turn),
    placeholder,
    stored,
  };
}

/** Moves each mark back to a block that the body holds. */
export function marksHeld({ conversation, style: { omitted } }: Candidate, marks: number[]): number[] {
  if (omitted.length === 0) return marks;
  const moved = marks.map((mark) => {
    let block = mark;
    while (block >= 0) {
      const gap = omitted.find(([first, last]) => first <= block + 1 && block < last);
      if (!gap && conversation.history.entries[block]?.canMark) break;
      block = gap ? gap[0] - 2 : block - 1;
    }
    return block;
  });
  return [...new Set(moved)].filter((block) => block >= 0);
}

/** The length of what `whatIfBody` gives, exact for Claude. Undefined for a turn with no stored body. */
export function whatIfLength(candidate: Candidate, marks: readonly number[]): number | undefined {
  const { conversation, turn, budget, sent, style } = candidate;
  if (!style.stored) return undefined;
  const restored = countOmitted(conversation, style.omitted, sent);
  const replaced = (countOf(sent) - restored) * jsonLength(wireText(placeholderOf(turn)));
  const images = sumOver(sent, conversation.history.imageTotals.bytes) + restored * MESSAGE_BYTES - replaced;
  const lists = marks.filter((block) => isBareString(candidate, block)).length;
  const kept = resultsKept(budget);
  const { context_management } = turn.envelope.setup.options;
  const own = context_management === undefined ? 1 : jsonLength({ context_management });
  const clearing = kept ? jsonLength(clearingField(kept)) - own : 0;
  const { system, tools } = turn.envelope.setup;
  const hasPreamble = style.marksPreamble && (system !== '' || tools.length > 0);
  const hours = [...(hasPreamble ? [-1] : []), ...marks].filter(
    (block) => block <= (style.hourUpTo ?? -Infinity),
  );
  const marking = marks.length * MARK_BYTES + hours.length * HOUR_BYTES;
  return style.stored.bareBytes + images + marking + lists * LIST_BYTES + clearing;
}

/** A body for another maker's model, with fewer images. Undefined where `sent` has one that the body lacks. */
function withFewerImages({ turn, sent }: Candidate, original: WireObject): WireObject | undefined {
  const held = spellOut(turn.request?.sent ?? []);
  const body = JSON.parse(JSON.stringify(original));
  const api = apiOf(body);
  const eliders = api ? imagesOf(body, api) : [];
  if (eliders.length !== held.length || !spellOut(sent).every((number) => held.includes(number)))
    return undefined;
  const going = eliders.filter((_, index) => !includes(sent, held[index] ?? 0));
  if (going.includes(null)) return undefined;
  for (const elide of going) elide?.();
  return body;
}

/** `base64Of` is asked only for the images that are sent. */
export function whatIfBody(
  plan: Candidate & { marks: readonly number[] },
  stored: StoredBody,
  base64Of: (image: Image, number: number) => string,
): WireObject {
  const { conversation, turn, sent, marks, budget } = plan;
  const own = stored.asked ?? stored.sent ?? {};
  if (plan.style.isPatched) return patchedBody(plan, own);
  const fewer = turn.envelope.setup.listing && stored.sent && withFewerImages(plan, stored.sent);
  if (fewer) return fewer;
  const { history } = conversation;
  const omitted = turn.request?.foreign?.stored?.omitted ?? [];
  const body = rewriteBody(stored.translated ?? own, stored.spots, {
    marks,
    marksPreamble: plan.style.marksPreamble,
    hourUpTo: plan.style.hourUpTo,
    render(number) {
      const image = includes(sent, number) && history.image(number)?.image;
      return image ? wireImage(image, base64Of(image, number)) : wireText(placeholderOf(turn));
    },
    restored: spellOut(sent)
      .map((image) => ({ image, block: history.image(image)?.block ?? 0 }))
      .filter(({ block }) => includes(omitted, block + 1)),
  });
  const kept = resultsKept(budget);
  return kept ? { ...body, ...clearingField(kept) } : body;
}
