import type { Answer, Results } from '../app/contract';
import { messageOf } from '../errors';
import { plural } from '../format';
import type { ReplyBlock } from '../log/content';
import { callsIn, likenessOf } from './likeness';

/** For one press of Ask, or one `ask`. */
export const ASK_LIMITS = { variants: 8, repeat: 20, requests: 100 } as const;

export type Try =
  | { state: 'answered'; answer: Answer; warnings: string[] }
  | { state: 'failed'; problem: string }
  | { state: 'cancelled' };

/** Undefined within the limits. */
export function whyTooManyTries(variants: number, repeat: number): string | undefined {
  if (variants > ASK_LIMITS.variants)
    return `That is ${variants} values of N, and the most at once is ${ASK_LIMITS.variants}. Choose fewer.`;
  if (variants * repeat > ASK_LIMITS.requests)
    return `That is ${variants * repeat} requests, and the most at once is ${ASK_LIMITS.requests}. Repeat fewer times.`;
  return undefined;
}

/**
 * Asks `repeat` times, one after another, so that each can read what the one before cached. A failure
 * costs only its own answer. `ask` gives null when it was stopped.
 */
export async function* askRepeatedly(
  ask: () => Promise<Results['askAgain']>,
  repeat: number,
  signal: { aborted: boolean },
): AsyncGenerator<Try> {
  for (let count = 0; count < repeat && !signal.aborted; count++) {
    const outcome = await ask().then(
      (result): Try => (result ? { state: 'answered', ...result } : { state: 'cancelled' }),
      (error: unknown): Try => ({ state: 'failed', problem: messageOf(error) }),
    );
    yield outcome;
    if (outcome.state === 'cancelled') return;
  }
}

export function answersIn(tries: readonly Try[]): Answer[] {
  return tries.flatMap((each) => (each.state === 'answered' ? each.answer : []));
}

/** Answers that act alike. */
export interface Group {
  isAsRecorded: boolean;
  answers: Answer[];
}

/**
 * Groups answers in the order that they came. Nearness is not transitive, so each is held against the
 * record, and failing that against a group's first answer.
 */
export function groupAnswers(answers: Answer[], recorded: readonly ReplyBlock[] | undefined): Group[] {
  const groups: Group[] = [];
  for (const answer of answers) {
    const isLike = (other?: readonly ReplyBlock[]): boolean =>
      other !== undefined && likenessOf(answer.content, other) !== 'different';
    const isAsRecorded = isLike(recorded);
    const group = groups.find(
      (each) => each.isAsRecorded === isAsRecorded && (isAsRecorded || isLike(each.answers[0]?.content)),
    );
    if (group) group.answers.push(answer);
    else groups.push({ isAsRecorded, answers: [answer] });
  }
  return groups;
}

export function countAsRecorded(groups: Group[]): number {
  return groups.find(({ isAsRecorded }) => isAsRecorded)?.answers.length ?? 0;
}

/** Counts only: a handful of answers proves no rate. */
export function describeTries(tries: readonly Try[], recorded: readonly ReplyBlock[] | undefined): string {
  const answers = answersIn(tries);
  const groups = groupAnswers(answers, recorded);
  const all = plural(answers.length, 'answer');
  const deed =
    recorded && callsIn(recorded).length === 0 ? 'took no action, as recorded' : 'acted as recorded';
  const largest = Math.max(0, ...groups.map((group) => group.answers.length));
  const count = (state: Try['state']): number => tries.filter((each) => each.state === state).length;
  const sentences = [
    answers.length === 0 && 'No answer',
    answers.length > 0 && (recorded ? `${countAsRecorded(groups)} of ${all} ${deed}` : all),
    largest > Math.max(1, countAsRecorded(groups)) && `${largest} acted alike`,
    count('failed') > 0 && `${count('failed')} failed`,
    count('cancelled') > 0 && `${count('cancelled')} cancelled`,
  ];
  return `${sentences.filter(Boolean).join('; ')}.`;
}
