import { includes, type Selection, spellOut } from '../budget/selection';
import type { Image } from '../log/content';
import type { Conversation } from '../log/conversation';
import { screenshotSeen } from '../plan/plan';
import { type PointerMark, pointerMark } from '../tools/calls';
import type { Comparison, Moment } from './compare';
import { sentOnlyTo } from './words';

const MAX_TILES = 12;

interface ShownImage {
  number: number;
  image: Image;
  isSent: boolean;
  /** Whether one run was sent it, and the other had elided it. */
  differs: boolean;
}

/** The pictures of one run where the two part. */
export interface Pictures {
  tiles: ShownImage[];
  /** The screenshot that the model aimed by, and where it aimed. */
  screen?: Image;
  marks: PointerMark[];
}

/** A comparison, with the references that the window draws. */
export interface ShownComparison extends Comparison {
  pictures: { a: Pictures; b: Pictures };
}

function picturesOf(conversation: Conversation, at: Moment | null, other: Moment | null): Pictures {
  const request = at && conversation.turns[at.turn - 1]?.request;
  if (!at || !request) return { tiles: [], marks: [] };
  const differing = [...sentOnlyTo(at, other), ...sentOnlyTo(other, at)];
  const newestFirst = (selection: Selection): number[] => spellOut(selection).sort((a, b) => b - a);
  const byClaim = [
    ...newestFirst(at.sent).slice(0, 3),
    ...at.pins,
    ...[differing, at.sent, at.elided].flatMap(newestFirst),
  ].filter((number) => includes(at.sent, number) || includes(at.elided, number));
  const numbers = [...new Set(byClaim)].slice(0, MAX_TILES).sort((a, b) => a - b);
  return {
    tiles: numbers.flatMap((number) => {
      const image = conversation.history.image(number)?.image;
      return image
        ? { number, image, isSent: includes(at.sent, number), differs: includes(differing, number) }
        : [];
    }),
    screen: screenshotSeen(conversation, request)?.image,
    marks: at.calls.flatMap((call) => pointerMark(call) ?? []),
  };
}

export function withPictures(
  comparison: Comparison,
  ours: Conversation,
  theirs: Conversation,
): ShownComparison {
  const { a, b } = comparison;
  return { ...comparison, pictures: { a: picturesOf(ours, a.at, b.at), b: picturesOf(theirs, b.at, a.at) } };
}
