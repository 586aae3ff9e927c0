import { countOf, formatSelection } from '#shared/budget/selection';
import { formatCount, plural } from '#shared/format';
import { resultsKept } from '#shared/log/options';
import { imageCount } from '#shared/log/transcript';
import type { TurnPlan } from '#shared/plan/plan';
import { reachingModel } from '#shared/plan/weights';

/** How many images a request holds, and then which: "1 of 37 images (#37)". A number alone could be either. */
export function describeImages(plan: TurnPlan): string {
  const { sent, turn } = plan;
  const total = imageCount(turn);
  if (total === 0) return 'no images';
  const count = countOf(sent);
  const share = `${formatCount(count)} of ${plural(total, 'image')}`;
  const cleared = count - countOf(reachingModel(plan));
  if (cleared > 0) return `${share}, ≈ ${formatCount(cleared)} cleared by the API`;
  return count > 0 && count < total ? `${share} (#${formatSelection(sent)})` : share;
}

/** All but N that decides which images a request holds. */
export function nameOptions({ basis, budget, style, limitedBy }: TurnPlan): string {
  if (!style.isOurs) return basis === 'planned' ? 'The rest as the agent had it' : 'The agent’s own choice';
  const options = [
    resultsKept(budget) ? 'the API clears old results' : budget.batch > 1 && `batches of ${budget.batch}`,
    budget.pins?.length && `pinned #${budget.pins.join(', ')}`,
    budget.diff && 'with what changed',
    limitedBy && 'fewer, to fit an API limit',
  ].filter(Boolean);
  return options.length > 0 ? `Options: ${options.join(', ')}` : 'Default options';
}
