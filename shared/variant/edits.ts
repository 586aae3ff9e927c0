import { z } from 'zod';
import { InputError } from '../errors';
import { type Part, type ReplyBlock, type Text, text } from '../log/content';
import type { Conversation } from '../log/conversation';
import type { EventOf, SessionEvent, Setup } from '../log/events';
import type { Turn } from '../log/transcript';
import { isThinking } from '../log/wire';
import { chosenModel, type Model, type ModelOverrides, modelOf } from '../models/models';
import { frameFor, restateCall, takesToolset } from './other-model';

const MAX_LENGTH = 200_000;
const Words = z.string().max(MAX_LENGTH, `The text is over ${MAX_LENGTH} characters. Shorten it.`);
const Message = Words.regex(/\S/, 'The message is empty. Say what Claude should do.');

/** How a turn is changed, beside its budget, when it is asked again or forked. What is left out stays. */
export const Edits = z.object({
  model: z.string().trim().min(1, 'The model has no name. Give its id.').optional(),
  /** Added to the system prompt. */
  system: Words.optional(),
  /** Takes the place of the system prompt. */
  wholeSystem: Words.optional(),
  /** Added as a new message, at the end. */
  message: Message.optional(),
  /** Takes the place of the words that the user wrote last. */
  lastMessage: Message.optional(),
});
export type Edits = z.infer<typeof Edits>;

export function parseEdits(edits: Edits): Edits {
  const { data, error } = Edits.safeParse(edits);
  if (error) throw new InputError(error.issues.map((issue) => issue.message).join(' '));
  return data;
}

export function hasEdits(edits: Edits = {}): boolean {
  return Edits.keyof().options.some((name) => edits[name] !== undefined);
}

/** The model that `edits` move a turn to, at the same provider. Undefined if it stays. */
export function otherModel(setup: Setup, { model }: Edits, overrides: ModelOverrides): Model | undefined {
  const other = model === undefined ? undefined : chosenModel({ model, provider: setup.provider }, overrides);
  return other?.id === modelOf(setup, overrides).id ? undefined : other;
}

export function editedSystem(recorded: string, { system = '', wholeSystem = recorded }: Edits): string {
  return [wholeSystem, system.trim()].filter((words) => words.trim()).join('\n\n');
}

export function editedSetup(setup: Setup, edits: Edits, overrides: ModelOverrides): Setup {
  const model = otherModel(setup, edits, overrides);
  return { ...setup, ...(model && frameFor(model, setup)), system: editedSystem(setup.system, edits) };
}

/** The newest words of the user's that a turn's request holds. A summary may have replaced them all. */
export function lastWordsOf({ turns }: Conversation, turn: Turn): Text | undefined {
  return [...turns.slice(0, turn.number - 1), turn]
    .filter(({ start }) => start.blocks === turn.start.blocks)
    .flatMap(({ messages }) => messages.flatMap(({ from, parts }) => (from === 'app' ? [] : parts)))
    .findLast((part): part is Text => part.type === 'text' && part.text.trim() !== '');
}

export function noWordsIn({ number }: Turn): InputError {
  return new InputError(`Turn ${number} holds no message of the user's to change. Add a message instead.`);
}

/** Thinking is signed for the model that wrote it, so no other can take it. */
export function replyFor(model: Model, reply: EventOf<'reply'>): EventOf<'reply'> {
  const content = reply.content.flatMap((block): ReplyBlock[] => {
    if (isThinking(block)) return [];
    return [block.type === 'tool_use' ? restateCall(block, takesToolset(model)) : block];
  });
  return { ...reply, content };
}

/**
 * The log up to just before a turn's request, with `edits` made. Its next request is the edited turn, so
 * Ask again and a fork send the same body.
 */
export function editedLog(
  conversation: Conversation,
  turn: Turn,
  edits: Edits,
  overrides: ModelOverrides,
): SessionEvent[] {
  const { events } = conversation;
  const { setup } = turn.envelope;
  const { message, lastMessage } = edits;
  const model = otherModel(setup, edits, overrides);
  const lastWords = lastWordsOf(conversation, turn);
  if (lastMessage !== undefined && !lastWords) throw noWordsIn(turn);
  const reword = (part: Part): Part => (part === lastWords && lastMessage ? text(lastMessage) : part);

  const past = (turn.request ? events.slice(0, events.indexOf(turn.request)) : events).map((event) => {
    if (event.type === 'message') return { ...event, parts: event.parts.map(reword) };
    return event.type === 'reply' && model ? replyFor(model, event) : event;
  });
  const at = past.at(-1)?.at ?? setup.at;
  const edited = editedSetup(setup, edits, overrides);
  if (model || edited.system !== setup.system) past.push({ ...edited, at });
  if (message) past.push({ type: 'message', at, from: 'user', parts: [text(message)] });
  return past;
}
