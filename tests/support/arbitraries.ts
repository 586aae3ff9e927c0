import fc from 'fast-check';
import { DEFAULT_SETTINGS } from '#shared/app/settings';
import { text } from '#shared/log/content';
import { Conversation } from '#shared/log/conversation';
import { SessionEvent } from '#shared/log/events';
import { DEFAULT_BUDGET } from '#shared/log/options';
import { NO_USAGE } from '#shared/models/cost';
import { findModel } from '#shared/models/models';
import { planTurn } from '#shared/plan/plan';
import { createSetup } from '../../electron/agent/setup';

export const SEED = { seed: 20261225, numRuns: 150 };
export const MODEL = findModel(DEFAULT_SETTINGS.model);

/** Between them, these meet every limit of the API's. */
export const anyModel = fc.constantFrom(
  MODEL,
  findModel('claude-haiku-4-5'),
  findModel(MODEL.id, {}, 'bedrock'),
  { ...MODEL, contextTokens: createSetup(DEFAULT_SETTINGS).maxTokens + 15_000 },
);

export const anyKeep = fc.oneof(fc.nat(6), fc.constant('all'));
export const anyBudget = fc
  .record({
    keep: anyKeep,
    batch: fc.constantFrom(1, 1, 2, 3, 9),
    diff: fc.boolean(),
    serverClearing: fc.constantFrom(false, false, true),
  })
  .map((options) => ({ ...DEFAULT_BUDGET, ...options }));

export const anyPinnedBudget = fc
  .tuple(anyBudget, fc.uniqueArray(fc.integer({ min: 1, max: 12 }), { minLength: 1, maxLength: 4 }))
  .map(([budget, pins]) => ({ ...budget, pins }));

/** Includes what JSON escapes, several bytes per character, blanks and lone surrogates. */
const anyText = fc
  .array(fc.constantFrom('a', ' ', '\n', '"', '\\', '\0', 'é', '漢', '😀', '\ud83d', '\udc00', '\u2028'), {
    maxLength: 6,
  })
  .map((pieces) => pieces.join(''));

/** From an icon to more than the clouds take, with one of each length that base64 pads differently. */
export const PICTURES = [
  [10, 250],
  [11, 500],
  [54_000, 1280],
  [61_003, 1280],
  [140_000, 2400],
  [1_070_000, 1280],
  [3_600_000, 1920],
  [4_000_000, 2560],
].map(([bytes, width], content) => ({
  id: String(content).repeat(64),
  bytes,
  width,
  height: 800,
  mediaType: 'image/png',
}));

/** Few contents, so that identical images are common. */
const anyRef = fc.constantFrom(...PICTURES);
const anyImage = fc.record(
  {
    type: fc.constant('image'),
    kind: fc.constantFrom('screenshot', 'zoom', 'recall'),
    ref: anyRef,
    change: fc.record({ text: fc.constant('Changed'), ref: anyRef }, { requiredKeys: ['text'] }),
  },
  { requiredKeys: ['type', 'kind', 'ref'] },
);

const anyParts = fc.oneof(
  { arbitrary: fc.array(fc.oneof(anyText.map(text), anyImage), { maxLength: 3 }), weight: 40 },
  // Enough at once to pass the API's limits on their number.
  {
    arbitrary: fc.tuple(anyImage, fc.constantFrom(22, 105)).map(([image, count]) => Array(count).fill(image)),
    weight: 1,
  },
);

const anyTurn = fc.record({
  budget: fc.option(anyBudget, { nil: undefined, freq: 2 }),
  lost: fc.option(anyImage, { nil: undefined, freq: 2 }),
  /** Is written while a message waits. */
  summary: fc.oneof({ arbitrary: fc.constant(undefined), weight: 5 }, { arbitrary: anyParts, weight: 1 }),
  thinking: fc.option(anyText, { nil: undefined }),
  words: anyText,
  outcome: fc.constantFrom('reply', 'reply', 'reply', 'discarded', 'failed'),
  results: fc.array(fc.record({ input: anyText, parts: anyParts, isError: fc.boolean() }), { maxLength: 3 }),
  /** Arrives while the request is in flight. */
  interjection: fc.option(anyParts, { nil: undefined, freq: 2 }),
});

function play(turns) {
  const conversation = new Conversation();
  const events = [];
  const log = (draft) => {
    events.push(SessionEvent.parse({ ...draft, at: events.length * 1000 }));
    conversation.apply(events.at(-1));
  };
  log({
    type: 'session',
    format: 1,
    id: 'any',
    task: 'Go',
    sandbox: { size: DEFAULT_SETTINGS.size, network: false },
  });
  // Half of all sessions number their placeholders.
  log(createSetup({ ...DEFAULT_SETTINGS, recall: turns.length % 2 === 0 }));
  log({ type: 'message', from: 'user', parts: [text('Go')] });
  const playTurn = ({ budget, lost, summary, thinking, words, outcome, results, interjection }, index) => {
    if (budget) log({ type: 'budget', budget });
    if (summary) {
      log({ type: 'message', from: 'user', parts: summary });
      log({ type: 'summarised', text: `So far: ${words}` });
    }
    if (lost) log({ type: 'image_lost', id: lost.ref.id, reason: 'its file is missing' });
    log({
      type: 'request',
      ...planTurn(conversation, conversation.next, conversation.budget, MODEL),
      hash: '',
    });
    if (interjection) log({ type: 'message', from: 'user', parts: interjection });
    if (outcome === 'failed') return log({ type: 'request_failed', reason: 'Overloaded' });
    const calls = results.map(({ input }, at) => ({
      type: 'tool_use',
      id: `t${index}_${at}`,
      name: 'bash',
      input: { command: input },
    }));
    const thoughts = thinking === undefined ? [] : [{ type: 'thinking', thinking, signature: `s${index}` }];
    const discarded = outcome === 'discarded';
    log({
      type: 'reply',
      content: [...thoughts, text(words), ...calls],
      stopReason: 'tool_use',
      usage: NO_USAGE,
      discarded,
    });
    if (!discarded)
      for (const [at, result] of results.entries()) log({ type: 'result', call: calls[at].id, ...result });
  };
  for (const [index, turn] of turns.entries()) playTurn(turn, index);
  return events;
}

/** The events of a session with every kind of trouble in it. */
export const anyLog = fc.array(anyTurn, { minLength: 1, maxLength: 12, size: 'max' }).map(play);

/** The same, sent under one budget from start to end. */
export const logUnder = (budget) =>
  fc
    .array(anyTurn, { minLength: 1, maxLength: 12, size: 'max' })
    .map((turns) => play(turns.map((turn) => ({ ...turn, budget }))));
