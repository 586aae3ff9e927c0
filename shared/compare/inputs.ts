import { formatSelection } from '../budget/selection';
import { formatCount } from '../format';
import { isAttachment, textOf } from '../log/content';
import type { Conversation } from '../log/conversation';
import type { Turn } from '../log/transcript';
import { screenshotAfter } from '../replay/steps';
import { canonical, squeezed, withoutIds } from './moves';

/** What of a request can differ, each with its name for a person. */
export const INPUTS = {
  model: 'Model',
  system: 'System prompt',
  tools: 'Tools',
  message: 'Message',
  images: 'Images sent',
  output: 'Tool output',
  screen: 'Screen',
} as const;
export type Input = keyof typeof INPUTS;

/** The first turn at which the two runs were sent something else of one kind, and what each had. */
export interface SentDifference {
  input: Input;
  turn: number;
  a: string;
  b: string;
}

/** A request, with the turn whose results it brings. */
export interface Arrival {
  conversation: Conversation;
  turn: Turn;
  before: Turn | undefined;
}

const LEAD_IN = 30;
const EXCERPT = 240;

function messageOf({ conversation, turn, before }: Arrival): string {
  // A request that failed in between has taken its messages with it.
  const parts = conversation.turns
    .slice(before?.number ?? 0, turn.number)
    .flatMap(({ messages }) => messages.flatMap((message) => message.parts));
  const attached = parts
    .filter(isAttachment)
    .map(({ name = 'an image', ref }) => `[${name}, ${formatCount(ref.bytes)} bytes]`);
  return withoutIds(squeezed([textOf(parts), ...attached].join(' ')), conversation);
}

function outputOf({ conversation, before }: Arrival): string {
  const parts = before?.steps.flatMap(({ result }) => result?.parts ?? []) ?? [];
  return withoutIds(squeezed(textOf(parts)), conversation);
}

/** Only a replay has held its pixels against another run's, and so can tell a real change from a clock. */
function screenOf({ conversation, before }: Arrival, other: Arrival): string {
  const isReplayOfOther = conversation.header?.replay?.session === other.conversation.header?.id;
  const departs = isReplayOfOther && before?.steps.some(({ comparison }) => comparison?.difference);
  return departs ? 'departs from the recording' : 'as recorded';
}

/** Their names, unless only their definitions tell them apart. */
function toolsOf(arrival: Arrival, other: Arrival): string {
  const namesIn = ({ turn }: Arrival): string =>
    turn.envelope.setup.tools.map(({ name, type }) => name ?? type).join(', ');
  return namesIn(arrival) === namesIn(other)
    ? canonical(arrival.turn.envelope.setup.tools)
    : namesIn(arrival);
}

const READERS: Record<Input, (arrival: Arrival, other: Arrival) => string> = {
  model: ({ turn: { envelope } }) => envelope.setup.standsInFor ?? envelope.setup.model,
  system: ({ turn }) => turn.envelope.setup.system,
  tools: toolsOf,
  message: messageOf,
  images: ({ turn }) => formatSelection(turn.request?.sent ?? []),
  output: outputOf,
  screen: screenOf,
};

/** Long texts are cut to where they part. */
function excerptOf(text: string, other: string): string {
  let shared = 0;
  while (shared < text.length && text[shared] === other[shared]) shared++;
  const from = Math.max(text.length, other.length) > EXCERPT ? Math.max(0, shared - LEAD_IN) : 0;
  const excerpt = squeezed(text.slice(from, from + EXCERPT));
  return `${from > 0 ? '…' : ''}${excerpt}${from + EXCERPT < text.length ? '…' : ''}` || 'none';
}

export function sentDifference(input: Input, a: Arrival, b: Arrival): SentDifference | undefined {
  const [ours, theirs] = [READERS[input](a, b), READERS[input](b, a)];
  if (ours === theirs) return undefined;
  const turn = Math.min(a.turn.number, b.turn.number);
  return { input, turn, a: excerptOf(ours, theirs), b: excerptOf(theirs, ours) };
}

/** Whether the newest screenshots are the same files. */
export function bringSameFiles(a: Arrival, b: Arrival): boolean {
  const files = ({ before }: Arrival): string | undefined =>
    before?.steps.flatMap((step) => screenshotAfter(step)?.ref.id ?? []).join();
  return files(a) === files(b);
}
