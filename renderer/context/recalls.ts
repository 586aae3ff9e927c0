import { includes } from '#shared/budget/selection';
import type { Candidate } from '#shared/plan/weights';

/** An earlier image that the model asked for, at the first turn that could send it. */
export interface Recall {
  original: number;
  /** The number that it has as a new image. */
  number: number;
  isSent: boolean;
}

export function recallsIn({ conversation: { history }, turn, sent }: Candidate): Recall[] {
  const recalls: Recall[] = [];
  let entry = history.image(turn.extent.images);
  for (; entry?.turn === turn.number; entry = history.image(entry.number - 1)) {
    const { original, number } = entry;
    if (original !== undefined) recalls.unshift({ original, number, isSent: includes(sent, number) });
  }
  return recalls;
}

export function describeRecall({ original, isSent }: Recall): string {
  return `image ${original} recalled${isSent ? '' : ', but not sent'}`;
}
