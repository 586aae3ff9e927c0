import { type ReactNode, useEffect, useState } from 'react';
import type { SessionListing } from '#shared/app/contract';
import { type Bargain, findBargain } from '#shared/forecast/bargain';
import { formatSum } from '#shared/format';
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

/** Its line is always there, so that nothing moves when it has something to say. */
export function BargainOffer({ session, plans }: { session: SessionListing; plans: Plans }): ReactNode {
  // Until the slider is moved, it says nothing about what another agent sent.
  const inForce = session.origin ? session.applied && plans.conversation.budget : plans.conversation.budget;
  const bargain = useBargain(plans, useTriedBudget() ?? inForce);
  const range = bargain && formatRange(bargain.budget);
  return (
    <p className="bargain" aria-live="polite">
      {bargain && (
        <>
          <span
            className="truncated"
            title="Simulated over the turns so far. Images are then elided several at a time, which keeps the cache, and no turn sends fewer than now."
          >
            Sending {range?.toLowerCase()} images would cost ≈ {formatSum(bargain.saving)} less.
          </span>
          <button type="button" className="link" onClick={() => chooseBudget(session, bargain.budget)}>
            Use {range}
          </button>
        </>
      )}
    </p>
  );
}
