import { countOf } from '../budget/selection';
import { formatBytes, formatCount, formatSum, plural } from '../format';
import type { Usage } from '../log/events';
import { reportedInput } from '../models/cost';
import { planAsAsked } from '../plan/plan';
import { unseenInput } from '../plan/unseen';
import type { Forecast } from './forecast';
import type { Preview } from './preview';

// What the proxy's budget has saved. What went out has its reported usage. What was asked never reached the
// API, so it is that usage plus the difference between two predictions made the same way.

export interface Figures {
  images: number;
  bytes: number;
  /** Input tokens. Null where the body does not show all the input. */
  tokens: number | null;
  /** In dollars. Null without a price, or without the tokens. */
  cost: number | null;
}

export interface Comparison {
  /** Its tokens and cost are estimates. */
  asked: Figures;
  sent: Figures;
  /** Asked less sent. Below zero where the budget added more than it took away. */
  saved: Figures;
}

export interface TurnSaving extends Comparison {
  turn: number;
  /** What the API reported, cache figures included. Without it, the tokens and cost of `sent` are estimates too. */
  reported?: Usage;
  /** Why the agent's own body went out in spite of the budget. It completes "because …". */
  untouched?: string;
  /** What has been saved up to and including this turn. */
  soFar: Figures;
}

/** The totals are over the turns that have had a reply. */
export interface Savings extends Comparison {
  /** One for each turn, in order. */
  turns: TurnSaving[];
}

const NOTHING: Figures = { images: 0, bytes: 0, tokens: 0, cost: 0 };

function combine(a: Figures, b: Figures, sign: 1 | -1): Figures {
  const known = (x: number | null, y: number | null): number | null =>
    x === null || y === null ? null : x + sign * y;
  return {
    images: a.images + sign * b.images,
    bytes: a.bytes + sign * b.bytes,
    tokens: known(a.tokens, b.tokens),
    cost: known(a.cost, b.cost),
  };
}

function compare(asked: Figures, sent: Figures): Comparison {
  return { asked, sent, saved: combine(asked, sent, -1) };
}

/** `record` is the same turn as it went out. */
function figuresOf(row: Forecast, record: Forecast): Figures {
  const { sent, bytes, inputTokens, cost } = row;
  const reported = reportedInput(row.turn);
  const isKnown = unseenInput(row) === undefined || (row === record && reported > 0);
  const tokens = reported > 0 ? reported + inputTokens - record.inputTokens : inputTokens;
  return { images: countOf(sent), bytes, tokens: isKnown ? tokens : null, cost: isKnown ? cost : null };
}

/** Undefined for a session in which the proxy has had no budget to apply. */
export function savingsOf(preview: Preview): Savings | undefined {
  const { conversation, model, asSent } = preview;
  if (!conversation.turns.some(({ request }) => request?.asked ?? request?.untouched)) return undefined;
  const asAsked = preview.simulate(conversation.turns.map((turn) => planAsAsked(conversation, turn, model)));
  let total = compare(NOTHING, NOTHING);
  const turns = asAsked.map((row, index): TurnSaving => {
    const record = asSent[index] ?? row;
    const { number, request, reply } = row.turn;
    const own = compare(figuresOf(row, record), figuresOf(record, record));
    if (reply) total = compare(combine(total.asked, own.asked, 1), combine(total.sent, own.sent, 1));
    const reported = reportedInput(row.turn) > 0 ? reply?.usage : undefined;
    return { turn: number, ...own, reported, untouched: request?.untouched, soFar: total.saved };
  });
  return { ...total, turns };
}

/** The totals of several sessions. */
export function sumOfSavings(all: readonly Comparison[]): Comparison {
  const sum = (side: 'asked' | 'sent'): Figures =>
    all.reduce((total, each) => combine(total, each[side], 1), NOTHING);
  return compare(sum('asked'), sum('sent'));
}

function describeMoney({ asked, sent, saved }: Comparison): string {
  if (asked.cost === null || sent.cost === null || saved.cost === null) {
    return saved.tokens === null
      ? 'What that saved is not known, since the requests do not show all their input.'
      : `That is about ${formatCount(Math.abs(saved.tokens))} input tokens ${saved.tokens < 0 ? 'more' : 'fewer'}, at a price that is not known.`;
  }
  const both = `${formatSum(sent.cost)} against about ${formatSum(asked.cost)} as asked`;
  return saved.cost < 0
    ? `So far that has cost about ${formatSum(-saved.cost)} more: ${both}. Cache writes and edits pay back only over a longer run.`
    : `That saved about ${formatSum(saved.cost)}: ${both}.`;
}

export function describeSavings(totals: Comparison): string {
  const { asked, sent } = totals;
  const images = `${formatCount(sent.images)} of the ${plural(asked.images, 'image')} that the agent asked to send`;
  return `The proxy sent ${images}, in ${formatBytes(sent.bytes)} for ${formatBytes(asked.bytes)}. ${describeMoney(totals)}`;
}
