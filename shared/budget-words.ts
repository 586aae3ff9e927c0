import { type Budget, resultsKept } from './budget';
import { plural } from './format';

export function describeBatch({ keep, batch }: Budget): string {
  if (keep === 'all' || keep === 0)
    return `With N at ${keep === 0 ? 0 : 'All'}, the batch size makes no difference.`;
  const step = Math.min(batch, keep);
  if (step === 1) return `Exactly the newest ${plural(keep, 'image')}: each new one pushes the oldest out.`;
  return (
    `Between ${keep - step + 1} and ${keep} images: the oldest ${step} go together, ` +
    'so the cache and the reasoning last from one batch to the next.'
  );
}

export function describeDiff({ keep, diff }: Budget): string {
  if (!diff) return 'Screenshots go alone.';
  if (keep === 0) return 'With N at 0, only the line that names the changed regions is sent.';
  if (keep === 1)
    return 'With N at 1 the screenshot takes the only place, so what changed is sent as text alone.';
  return 'Each screenshot follows a line that names the changed regions and a small diff image, which counts towards N.';
}

export function describeClearing(budget: Budget): string {
  const kept = resultsKept(budget);
  if (!budget.serverClearing) return 'Afterimage elides the images itself, before it uploads them.';
  if (!kept) return 'The API clears nothing while N is 0 or All.';
  return (
    `Every image is uploaded, and the API clears all but the last ${plural(kept, 'tool result')}, text included. ` +
    'Reasoning is kept. It counts results and not images, so this preview is approximate.'
  );
}

/** What the options that are in use do, a sentence or two each. */
export function describeOptions(budget: Budget): string[] {
  return [
    ...(budget.serverClearing ? [describeClearing(budget)] : []),
    ...(budget.batch > 1 && !resultsKept(budget) ? [describeBatch(budget)] : []),
    ...(budget.diff ? [describeDiff(budget)] : []),
  ];
}
