import { create } from 'zustand';
import type { Params, SessionListing } from '#shared/app/contract';
import type { Edits } from '#shared/variant/edits';

/**
 * Where the Fork dialog starts. What is left out is as the turn had it. An `answer` is what Ask again got for this
 * very budget and these edits, and the fork takes it as the turn's reply.
 */
export type ForkStart = Pick<Params<'fork'>, 'session' | 'turn' | 'budget' | 'answer'> & Edits;

export const useForking = create<{ start?: ForkStart }>(() => ({}));

/** The dialog shows on the session's own page. */
export function openFork(start: ForkStart): void {
  useForking.setState({ start });
}

export function closeFork(): void {
  useForking.setState({ start: undefined });
}

export function isForkable({ origin, replay, leftOut }: SessionListing): boolean {
  return !origin && !replay && !leftOut;
}
