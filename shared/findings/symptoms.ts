import { complement, type Selection, spellOut } from '../budget/selection';
import { callKey } from '../compare/moves';
import type { Rect } from '../geometry';
import type { Image, ToolCall } from '../log/content';
import type { Conversation } from '../log/conversation';
import type { ImageEntry } from '../log/history';
import type { Step, Turn } from '../log/transcript';
import type { TurnPlan } from '../plan/plan';
import { styleOf } from '../plan/style';
import { reachingModel } from '../plan/weights';
import { fieldsOf, isComputerCall, traitsOf } from '../tools/calls';
import { isFlicker } from './flicker';
import type { Warning } from './warnings';

/** A sign that the model has lost its way. `image` is the one that it had lost, and `turn` the one that it repeats. */
export type Symptom = Warning &
  ({ kind: 'went_back'; image: number; lastSentTurn: number } | { kind: 'repeated'; turn: number });

const REGION = /\[(\d+), (\d+), (\d+), (\d+)\]/g;

/** Other agents name their tools as they like, so this goes by the words in a name. */
const LOOKS =
  /screenshot|snapshot|capture|observe|zoom|wait|sleep|position|recall|(^|_)(read|view|get)(_|$)/i;
const KEYS = /type|key|press/i;

function nameOf(call: ToolCall): string {
  const { action, type } = fieldsOf(call);
  return [call.name, action, Object(action).type, type].filter((word) => typeof word === 'string').join('_');
}

function acts({ call, result }: Step): boolean {
  return !result?.isError && !LOOKS.test(nameOf(call));
}

/** A shell command does its work off the screen, so an unchanged screen says nothing of it. */
function actsOnScreen({ call, result }: Step): boolean {
  return isComputerCall(call) || (!traitsOf(call) && !!result?.parts.some(({ type }) => type === 'image'));
}

/** Whether all that changed since the screenshot before has the shape of a caret, or a clock's place. */
function onlyFlickers({ change, ref }: Image, afterKeys: boolean): boolean {
  if (!change) return false;
  if (!change.ref) return change.text.startsWith('Nothing has changed');
  const regions = [...change.text.matchAll(REGION)].map((match): Rect => {
    const [x = 0, y = 0, right = 0, bottom = 0] = match.slice(1).map(Number);
    return { x, y, width: right - x, height: bottom - y };
  });
  // A key may have moved the caret, or typed a narrow letter.
  return regions.length > 0 && isFlicker(regions, ref, !afterKeys);
}

/** What the model has had of one screen, in however many images. */
interface Screen {
  /** How many of them the latest request sent. */
  sent: number;
  /** The last to go. */
  lost?: { image: number; lastSentTurn: number };
}

function without(selection: Selection, others: Selection): number[] {
  return selection.flatMap(([first, last]) => {
    const within = others.filter(([from, to]) => to >= first && from <= last);
    return spellOut(complement(within, last, first - 1));
  });
}

/** Follows a session turn by turn. An image costs time only when it comes and when it goes. */
class Watch {
  readonly symptoms = new Map<number, Symptom>();
  private readonly screens = new Map<string, Screen>();
  /** What each screenshot so far shows. */
  private readonly shown: (Screen | undefined)[] = [];
  private imagesTaken = 0;
  private sent = { images: [] as Selection, turn: 0 };
  /** The actions since the last screenshot, and those that led to it. */
  private pending: { turn: number; steps: Step[] } = { turn: 0, steps: [] };
  private previous = this.pending;

  constructor(private readonly conversation: Conversation) {
    const { turns, history } = conversation;
    this.takeImages(turns[0]?.extent.images ?? 0);
    for (const turn of turns) {
      if (turn.failure === undefined) this.takeRequest(turn);
      const steps = turn.steps.filter(acts);
      if (steps.length > 0) this.pending.turn = turn.number;
      this.pending.steps.push(...steps);
      this.takeImages(turns[turn.number]?.extent.images ?? history.images.length);
    }
  }

  private takeRequest(turn: Turn): void {
    const { conversation } = this;
    if (!turn.request) return;
    const { budget, sent } = turn.request;
    const images = reachingModel({ conversation, turn, budget, sent, style: styleOf(turn.request) });
    for (const image of without(images, this.sent.images)) {
      const screen = this.screenIn(image);
      if (screen) screen.sent++;
    }
    for (const image of without(this.sent.images, images)) {
      const screen = this.screenIn(image);
      if (!screen) continue;
      screen.sent--;
      screen.lost = { image, lastSentTurn: this.sent.turn };
    }
    this.sent = { images, turn: turn.number };
  }

  private screenIn(number: number): Screen | undefined {
    const image = this.conversation.history.image(number)?.image;
    return image && !image.absence ? this.screens.get(image.ref.id) : undefined;
  }

  private takeImages(upTo: number): void {
    const { history, header } = this.conversation;
    const screenshots = history.images
      .slice(this.imagesTaken, upTo)
      .filter(({ image }) => image.kind === 'screenshot');
    this.imagesTaken = upTo;
    if (screenshots.length === 0) return;
    // In a session of ours, a screenshot in a message shows what a person did.
    const isOutcome = ({ block }: ImageEntry): boolean =>
      header?.origin !== undefined || history.entries[block]?.block.type === 'tool_result';
    const outcome = screenshots.findLast(isOutcome);
    const before = this.shown.at(-1);
    for (const entry of screenshots) {
      this.shown.push(this.recognise(entry.image));
      if (entry === outcome && this.pending.steps.length > 0) this.judge(before);
    }
    if (this.pending.steps.length > 0) this.previous = this.pending;
    this.pending = { turn: 0, steps: [] };
  }

  private recognise(image: Image): Screen | undefined {
    if (image.absence) return undefined;
    const screen = this.screens.get(image.ref.id) ?? this.likenessOf(image) ?? { sent: 0 };
    this.screens.set(image.ref.id, screen);
    return screen;
  }

  private likenessOf(image: Image): Screen | undefined {
    const showing = this.shown.at(-1);
    const afterKeys = this.pending.steps.some(({ call }) => KEYS.test(nameOf(call)));
    if (onlyFlickers(image, afterKeys)) return showing;
    const earlier = image.resembles ? this.shown[image.resembles - 1] : undefined;
    return earlier === showing ? undefined : earlier;
  }

  private judge(before: Screen | undefined): void {
    const { pending, previous } = this;
    const showing = this.shown.at(-1);
    if (!showing || !before) return;
    if (showing !== before) {
      if (showing.sent === 0 && showing.lost) this.symptoms.set(pending.turn, wentBack(showing.lost));
      return;
    }
    const keysOf = (steps: Step[]): string => steps.map(({ call }) => callKey(call)).join();
    if (pending.steps.some(actsOnScreen) && keysOf(pending.steps) === keysOf(previous.steps))
      this.symptoms.set(pending.turn, repeated(previous.turn));
  }
}

function wentBack({ image, lastSentTurn }: NonNullable<Screen['lost']>): Symptom {
  return {
    kind: 'went_back',
    image,
    lastSentTurn,
    label: `Back to image ${image}`,
    detail: `This turn goes back to the screen of image ${image}, which the model was last sent in turn ${lastSentTurn}.`,
  };
}

function repeated(turn: number): Symptom {
  return {
    kind: 'repeated',
    turn,
    label: `Repeats turn ${turn}`,
    detail: `This turn does what turn ${turn} did, and the screen stays as it was.`,
  };
}

const known = new WeakMap<Conversation, { events: number; symptoms: Map<number, Symptom> }>();

function symptomsByTurn(conversation: Conversation): Map<number, Symptom> {
  const events = conversation.events.length;
  const last = known.get(conversation);
  if (last?.events === events) return last.symptoms;
  const { symptoms } = new Watch(conversation);
  known.set(conversation, { events, symptoms });
  return symptoms;
}

export function symptomAt(conversation: Conversation, turn: number): Symptom | undefined {
  return symptomsByTurn(conversation).get(turn);
}

/** Whether the model ever went back for a screen that it was no longer sent. */
export function showsForgetting(conversation: Conversation): boolean {
  return [...symptomsByTurn(conversation).values()].some(({ kind }) => kind === 'went_back');
}

/** A what-if has none, since nobody knows what the model would have done. */
export function symptomsOf({ basis, conversation, turn }: TurnPlan): Symptom[] {
  const symptom = basis === 'planned' ? undefined : symptomAt(conversation, turn.number);
  return symptom ? [symptom] : [];
}
