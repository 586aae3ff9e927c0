import { complement, countOf, includes, type Selection } from '#shared/budget/selection';
import type { TurnPlan } from '#shared/plan/plan';
import { clearedPrefix } from '#shared/plan/weights';
import type { Plans } from './usePlans';

export const IMAGE_STATUSES = {
  sent: 'sent',
  cleared: 'uploaded, and expected to be cleared by the API',
  elided: 'elided',
  unseen: 'elided before the model ever saw it',
  summarised: 'from before a summary or a fresh prompt, so no N brings it back',
  lost: 'lost, so a placeholder is sent',
} as const;

/** What one turn does with one image. */
export type ImageStatus = keyof typeof IMAGE_STATUSES;

/** What one turn does with each of its images. */
export class ImageStatuses {
  private readonly cleared: number;
  private readonly lost: ReadonlySet<number>;
  private readonly firstSent: Float64Array;

  constructor(
    private readonly plan: TurnPlan,
    { shown, asSent }: Pick<Plans, 'shown' | 'asSent'>,
  ) {
    this.cleared = clearedPrefix(plan)?.images ?? 0;
    this.lost = new Set(plan.conversation.history.lostAt(plan.turn));
    // The next request follows the real past, whatever the other rows imagine.
    const plans = plan.turn.request ? shown : asSent;
    this.firstSent = firstSentByPlans.get(plans) ?? findFirstSent(plans);
    firstSentByPlans.set(plans, this.firstSent);
  }

  of(image: number): ImageStatus {
    if (!includes(this.plan.sent, image)) return this.ofUnsent(image);
    return image <= this.cleared ? 'cleared' : 'sent';
  }

  /** How many of the images from `first` to `last` have each status. */
  count(first: number, last: number): Record<ImageStatus, number> {
    const { sent } = this.plan;
    const sentUpTo = (end: number): number => Math.max(0, countOf(sent, end) - countOf(sent, first - 1));
    const cleared = sentUpTo(Math.min(last, this.cleared));
    let [elided, unseen, summarised, lost] = [0, 0, 0, 0];
    for (const [from, to] of complement(sent, last)) {
      for (let image = Math.max(from, first); image <= Math.min(to, last); image++) {
        const status = this.ofUnsent(image);
        if (status === 'elided') elided++;
        else if (status === 'unseen') unseen++;
        else if (status === 'lost') lost++;
        else summarised++;
      }
    }
    return { sent: sentUpTo(last) - cleared, cleared, elided, unseen, summarised, lost };
  }

  private ofUnsent(image: number): ImageStatus {
    const { start, number } = this.plan.turn;
    if (image <= start.images) return 'summarised';
    if (this.lost.size > 0 && this.lost.has(image)) return 'lost';
    return (this.firstSent[image] ?? Infinity) < number ? 'elided' : 'unseen';
  }
}

/** Shared by all rows, because a fold asks about thousands of images while the slider moves. */
const firstSentByPlans = new WeakMap<readonly TurnPlan[], Float64Array>();

/** By image number, the first turn that showed it to the model. Each turn looks only at what it adds to the last. */
function findFirstSent(plans: readonly TurnPlan[]): Float64Array {
  const firstSent = new Float64Array((plans.at(-1)?.turn.extent.images ?? 0) + 1).fill(Infinity);
  let before: Selection = [];
  for (const { turn, sent } of plans) {
    if (turn.failure !== undefined) continue;
    let passed = 0;
    for (const [first, last] of sent) {
      for (let image = first; image <= last; image++) {
        while ((before[passed]?.[1] ?? Infinity) < image) passed++;
        const range = before[passed];
        if (range && range[0] <= image) image = range[1];
        else if (firstSent[image] === Infinity) firstSent[image] = turn.number;
      }
    }
    before = sent;
  }
  return firstSent;
}
