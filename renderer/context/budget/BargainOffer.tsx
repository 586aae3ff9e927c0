import { type ReactNode, useEffect, useState } from 'react';
import type { SessionListing } from '#shared/app/contract';
import { showsForgetting } from '#shared/findings/symptoms';
import { type Bargain, findBargain } from '#shared/forecast/bargain';
import { formatSum } from '#shared/format';
import type { Conversation } from '#shared/log/conversation';
import { type Budget, sameBudget } from '#shared/log/options';
import { formatRange } from '#shared/plan/least';
import { chooseBudget } from '../../state/commands';
import { usePreview } from '../../state/preview';
import { inSlices, type Plans, useIsAtRest, useTriedBudget } from '../usePlans';

/** Searches between frames, and only while the slider is let go and at rest. */
function useBargain(plans: Plans, budget?: Budget): Bargain | undefined {
  const { preview, conversation, model } = plans;
  const [found, setFound] = useState<{ over: Budget; bargain?: Bargain }>();
  const held = usePreview((state) => state.held);
  const isStill = useIsAtRest(plans) && !held;
  // The preview is new with every event, and few of those change a cost.
  const answered = conversation.turns.findLast(({ reply }) => reply)?.number;
  const prices = JSON.stringify(model.price);

  useEffect(() => {
    if (!budget || !isStill) return undefined;
    let bargain: Bargain | undefined;
    return inSlices(
      findBargain(preview, budget),
      (step) => {
        bargain = step;
      },
      () => setFound({ over: budget, bargain }),
    );
  }, [conversation, answered, prices, budget, isStill]);
  return budget && found && sameBudget(found.over, budget) ? found.bargain : undefined;
}

/** Cost alone would pass All off as best for any run, and a range as a cure for forgetting. */
function describe({ budget, saving }: Bargain, conversation: Conversation): string {
  const less = `would cost ≈ ${formatSum(saving)} less`;
  if (budget.keep === 'all') return `All ${less} on a run of this length.`;
  return `${formatRange(budget)} images ${less}${showsForgetting(conversation) ? ', but may still forget' : ''}.`;
}

/** Its line is always there, so that nothing moves when it has something to say. */
export function BargainOffer({ session, plans }: { session: SessionListing; plans: Plans }): ReactNode {
  // Until the slider is moved, it says nothing about what another agent sent.
  const inForce = session.origin ? session.applied && plans.conversation.budget : plans.conversation.budget;
  const bargain = useBargain(plans, useTriedBudget() ?? inForce);
  return (
    <p className="bargain" aria-live="polite">
      {bargain && (
        <>
          <span
            className="truncated"
            title="Simulated over the turns so far. Images are then elided several at a time, which keeps the cache, and no turn sends fewer than now."
          >
            {describe(bargain, plans.conversation)}
          </span>
          <button type="button" className="link" onClick={() => chooseBudget(session, bargain.budget)}>
            Use {formatRange(bargain.budget)}
          </button>
        </>
      )}
    </p>
  );
}
