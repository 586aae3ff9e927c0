import { askedOfProxy } from '../bodies/patched';
import { countOf, includes, spellOut } from '../budget/selection';
import type { Conversation } from '../log/conversation';
import type { Budget } from '../log/options';
import { imagesLeftBehind } from '../log/transcript';
import { type Candidate, clearedPrefix } from './weights';
import { numbersIn, ownNumber } from './what-if';

// A pin is an image's number in the session. For the proxy, and in a fresh prompt, it is its place in the body.

type Row = Pick<Candidate, 'conversation' | 'turn' | 'budget'>;

/** The turn's images that its budget pins, sent or not, in ascending order and as the row numbers them. */
export function pinnedImages({ conversation, turn, budget }: Row): number[] {
  const { pins } = budget;
  if (!pins?.length) return [];
  const asked = askedOfProxy(conversation, turn, budget);
  if (asked) return spellOut(asked.sent).filter((_, index) => pins.includes(index + 1));
  return [...new Set(numbersIn(conversation, pins))]
    .map((pin) => imagesLeftBehind(turn) + pin)
    .filter((image) => image <= turn.extent.images)
    .sort((a, b) => a - b);
}

/** The pin for one of a row's images. There is none for an imagined diff, or for what an agent has pruned. */
export function pinAt({ conversation, turn, budget }: Row, image: number): number | undefined {
  const asked = askedOfProxy(conversation, turn, budget);
  if (asked) return includes(asked.sent, image) ? countOf(asked.sent, image) : undefined;
  const own = ownNumber(conversation, image);
  return own && own - imagesLeftBehind(turn);
}

/** The same for one of the session's images, at the last turn whose prompt has it. */
export function pinOfImage(conversation: Conversation, budget: Budget, image: number): number | undefined {
  const turn = conversation.turns.findLast((each) => imagesLeftBehind(each) < image) ?? conversation.next;
  return pinAt({ conversation, turn, budget }, image);
}

/** The pinned images that do not reach the model: they are not sent, or the API is expected to clear them. */
export function pinsLeftOut(row: Candidate): number[] {
  const { history } = row.conversation;
  const isCleared = (image: number): boolean =>
    image <= (clearedPrefix(row)?.images ?? 0) &&
    history.entries[history.image(image)?.block ?? -1]?.block.type === 'tool_result';
  // A pinned attachment is sent again after a summary, with a pin of its own.
  const isSuperseded = (image: number): boolean =>
    image <= row.turn.start.images && history.image(image)?.image.kind === 'attachment';
  return pinnedImages(row).filter(
    (image) => !isSuperseded(image) && (!includes(row.sent, image) || isCleared(image)),
  );
}
