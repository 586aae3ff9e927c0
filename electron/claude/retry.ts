import { setTimeout as sleep } from 'node:timers/promises';
import type { Activity } from '#shared/app/contract';
import { ApiError, LONGEST_WAIT_MS, requestedDelay } from './api-errors';
import { Backoff } from './backoff';

const MAX_ATTEMPTS = 8;
/** Of waits for a rate limit, in a row, with no request of the process answered. */
const MAX_ROUNDS = 30;
const FIRST_DELAY_MS = 1000;
const LONGEST_DELAY_MS = 60_000;
const NOTICE_AFTER_MS = 5000;
const PASSING_STREAM_ERRORS = ['overloaded_error', 'api_error', 'timeout_error', 'rate_limit_error'];

interface Waiter {
  signal: AbortSignal;
  onActivity(activity: Activity | null): void;
  /** Requests to one model share a rate limit. */
  model?: { provider: string; id: string };
  /** Stops the run's clock for the shared wait. */
  allowance?: { excusing(wait: Promise<void>): Promise<void> };
}

function isRateLimit({ failure }: ApiError): boolean {
  return failure.kind === 'response' && (failure.status === 429 || failure.type === 'rate_limit_error');
}

function willPass({ failure, provider }: ApiError): boolean {
  if (failure.kind === 'connection') return failure.refusal === undefined;
  if (failure.kind !== 'response') return failure.kind === 'broken_off';
  if ((requestedDelay(failure) ?? 0) > LONGEST_WAIT_MS) return false;
  const { status, type, headers } = failure;
  if (headers?.get('x-should-retry') === 'false') return false;
  if (status === undefined) return PASSING_STREAM_ERRORS.includes(type ?? '');
  // A cloud throttles without naming a time, and 424 is Bedrock's for a model that failed.
  if (provider !== 'anthropic' && [424, 429].includes(status)) return true;
  // A spend cap is a 429 that names no time to come back.
  if (status === 429) return failure.isThrottled ?? requestedDelay(failure) !== undefined;
  return status === 408 || status === 409 || status >= 500;
}

function delayAfter({ failure }: ApiError, failures: number): number {
  return requestedDelay(failure) ?? Math.min(LONGEST_DELAY_MS, FIRST_DELAY_MS * 2 ** (failures - 1));
}

/** It calls `onProgress` if it shows its own progress. */
type Attempt<Result> = (onProgress: () => void) => Promise<Result>;

/** Says what is waited for, whenever an attempt has shown nothing for a few seconds. */
function watched<Result>(attempt: Attempt<Result>, onActivity: Waiter['onActivity']): Promise<Result> {
  const notice = setTimeout(onActivity, NOTICE_AFTER_MS, { kind: 'waiting', what: "the model's reply" });
  return attempt(() => notice.refresh()).finally(() => clearTimeout(notice));
}

async function retry<Result>(waiter: Waiter, attempt: Attempt<Result>, backoff: Backoff): Promise<Result> {
  const { signal, onActivity, allowance } = waiter;
  const countDown = (reason: string, until: number): void => onActivity({ kind: 'retrying', reason, until });
  const waitWithOthers = (): Promise<void> => {
    const wait = backoff.wait(signal, countDown);
    return allowance?.excusing(wait) ?? wait;
  };
  let failures = 0;
  let wasRefused = false;
  for (;;) {
    let { rounds } = backoff;
    try {
      if (wasRefused || backoff.isHolding) await waitWithOthers();
      rounds = backoff.rounds;
      const result = await watched(attempt, onActivity);
      backoff.answered();
      return result;
    } catch (error) {
      if (signal.aborted || !(error instanceof ApiError && willPass(error))) throw error;
      wasRefused = isRateLimit(error);
      if (wasRefused ? rounds >= MAX_ROUNDS : ++failures === MAX_ATTEMPTS) throw error;
      const delay = delayAfter(error, wasRefused ? rounds + 1 : failures);
      if (wasRefused) backoff.refused(error.message, delay, rounds);
      else {
        countDown(error.message, Date.now() + delay);
        await sleep(delay, undefined, { signal });
      }
    } finally {
      onActivity(null);
    }
  }
}

/**
 * Waits out failures of the API that will pass, with a countdown that Stop ends. Any other is thrown as it is.
 * A rate limit holds back every request to that model, and uses up neither their tries nor their minutes.
 */
export function withRetries<Result>(waiter: Waiter, attempt: Attempt<Result>): Promise<Result> {
  const { provider, id } = waiter.model ?? {};
  return Backoff.sharing(`${provider} ${id}`, (backoff) => retry(waiter, attempt, backoff));
}
