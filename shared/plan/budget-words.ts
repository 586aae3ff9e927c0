import { batchOf } from '../budget/images';
import { countOf, formatSelection, type Selection, selectionOf } from '../budget/selection';
import { plural } from '../format';
import { type Budget, imageBudgetOf, resultsKept } from '../log/options';

export function describeBatch(budget: Budget): string {
  const { keep } = budget;
  if (keep === 0) return 'With N at 0, the batch size makes no difference.';
  if (keep === 'all')
    return "With N at All, the batch size counts only once a limit of the API's cuts the request.";
  const step = batchOf({ ...imageBudgetOf(budget), keep });
  if (step === 1) return `Exactly the newest ${plural(keep, 'image')}: each new one pushes the oldest out.`;
  return (
    `Between ${keep - step + 1} and ${keep} images: the oldest ${step} go together, ` +
    'so the cache and the reasoning last from one batch to the next.'
  );
}

export function describeDiff(budget: Budget): string {
  const { keep, diff } = budget;
  if (!diff) return 'Off: screenshots go alone.';
  if (keep === 0) return 'With N at 0, only the line that names the changed regions is sent.';
  if (resultsKept(budget))
    return 'Each result that the API keeps names the changed regions and has a small diff image.';
  if (keep === 1)
    return 'With N at 1 the screenshot takes the only place, so what changed is sent as text alone.';
  return 'Each screenshot follows a line that names the changed regions and a small diff image, which counts towards N.';
}

export function describeClearing(budget: Budget): string {
  const kept = resultsKept(budget);
  if (!budget.serverClearing) return 'Off: Afterimage elides the images itself, before it uploads them.';
  if (!kept) return 'The API clears nothing while N is 0 or All.';
  return (
    `Every image is uploaded, and the API clears all but the last ${plural(kept, 'tool result')}, text included. ` +
    'Reasoning is kept. It counts results and not images, so this preview is approximate.'
  );
}

export function nameImages(images: Selection): string {
  return `${countOf(images) > 1 ? 'images' : 'image'} ${formatSelection(images)}`;
}

/** For pins that name none of the `images` that there are. Such a pin waits for a later image of that number. */
export function describeIdlePins(pins: number[] = [], images: number): string | undefined {
  const idle = pins.filter((pin) => pin > images);
  if (idle.length === 0) return undefined;
  return `Pinning ${nameImages(selectionOf(idle))} keeps nothing yet: the session has ${plural(images, 'image')} at this point.`;
}

/** What the options that are in use do, a sentence or two each. Pins count from after the images made `byHand`. */
export function describeOptions(budget: Budget, byHand = 0): string[] {
  const pinned = budget.pins?.map((pin) => byHand + pin) ?? [];
  return [
    ...(budget.serverClearing ? [describeClearing(budget)] : []),
    ...(budget.batch > 1 && !resultsKept(budget) ? [describeBatch(budget)] : []),
    ...(budget.diff ? [describeDiff(budget)] : []),
    ...(pinned.length > 0 ? [`Pinned, within N: ${nameImages(selectionOf(pinned))}.`] : []),
  ];
}
