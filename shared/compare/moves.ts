import { type ToolCall, textOf } from '../log/content';
import type { Conversation } from '../log/conversation';
import type { Turn } from '../log/transcript';
import { screenshotAfter } from '../replay/steps';
import { fieldsOf, toolNameOf } from '../tools/calls';

/** How far apart two aims at one thing may be, in pixels. */
const NEAR = 3;

/** A turn in which the model had its say, without what is new in every run: ids, thinking and narration. */
export interface Move {
  turn: Turn;
  calls: string[];
  /** The words of a reply that calls nothing. */
  answer: string;
}

/** `near` aimed a little apart, to the same effect. `unknown` is a turn whose reply a log lacks. */
export type Likeness = 'same' | 'near' | 'unknown' | 'action' | 'answer';

function inOrder(_key: string, value: unknown): unknown {
  if (typeof value !== 'object' || Array.isArray(value)) return value;
  return value === null
    ? undefined
    : Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** Equal for two values that differ only in the order of their fields, or in fields that are null. */
export function canonical(value: unknown): string {
  return JSON.stringify(value, inOrder);
}

/** Equal for two calls that ask for the same, in whichever version of the tool. */
export function callKey(call: ToolCall): string {
  return canonical([toolNameOf(call), typeof call.input === 'object' ? fieldsOf(call) : call.input]);
}

export function squeezed(text: string): string {
  return text.replace(/\s+/g, ' ').trim();
}

/** Child agents have new ids in every run, so they go by their order. */
export function withoutIds(text: string, { run }: Conversation): string {
  return run.children.reduce((soFar, id, index) => soFar.replaceAll(id, `agent ${index + 1}`), text);
}

/** A request that failed, or whose reply was discarded, is asked again and leaves no trace in the run. */
function counts({ reply, failure, request }: Turn): boolean {
  return reply ? !reply.discarded : failure === undefined && request?.foreign !== undefined;
}

/** Without `hasText`, a call is known by its tool alone. */
export function movesOf(conversation: Conversation, hasText: boolean): Move[] {
  return conversation.turns.filter(counts).map((turn) => ({
    turn,
    calls: turn.steps.map(({ call }) =>
      hasText ? withoutIds(callKey(call), conversation) : toolNameOf(call),
    ),
    answer: hasText && turn.steps.length === 0 ? squeezed(textOf(turn.reply?.content ?? [])) : '',
  }));
}

const AIM = /coordinate":\[([\d.]+),([\d.]+)\]/g;

function aimNear(a: Move, b: Move): boolean {
  const [ours, theirs] = [a.calls.join(), b.calls.join()];
  if (ours.replace(AIM, '') !== theirs.replace(AIM, '')) return false;
  const aims = (calls: string): number[] =>
    [...calls.matchAll(AIM)].flatMap(([, x, y]) => [Number(x), Number(y)]);
  const [these, those] = [aims(ours), aims(theirs)];
  return (
    these.length === those.length && these.every((at, index) => Math.abs(at - (those[index] ?? 0)) <= NEAR)
  );
}

function screenAfter({ turn }: Move): string | undefined {
  const last = turn.steps.at(-1);
  return last && screenshotAfter(last)?.ref.id;
}

export function likenessOf(a: Move, b: Move): Likeness {
  if (!a.turn.reply || !b.turn.reply) return 'unknown';
  if (a.calls.join() === b.calls.join()) return a.answer === b.answer ? 'same' : 'answer';
  const screen = screenAfter(a);
  return screen && screen === screenAfter(b) && aimNear(a, b) ? 'near' : 'action';
}
