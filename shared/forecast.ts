import type { Model } from './models';
import { type TurnPlan, tokensWithin } from './plan';
import { sharedBlocks } from './prefix';
import { Reasoning } from './reasoning';

/** A plan, with what the API is expected to make of it after the requests before it. */
export interface Forecast extends TurnPlan {
  /** An estimate of what is billed: images included, dropped thinking not. */
  inputTokens: number;
  /** In thinking blocks. */
  reasoning: { kept: number; dropped: number };
}

export function forecast(plans: readonly TurnPlan[], model: Model): Forecast[] {
  const reasoning = new Reasoning();
  return plans.map((plan, index) => {
    const previous = plans[index - 1];
    const { extent } = plan.turn;
    if (previous)
      reasoning.advance(previous, plan, model.bindsThinking ? sharedBlocks(previous, plan) : Infinity);
    const kept = reasoning.keptWithin(extent.blocks);
    return {
      ...plan,
      inputTokens: tokensWithin(plan, extent, model) - extent.thoughtTokens + kept.tokens,
      reasoning: { kept: kept.blocks, dropped: extent.thoughts - kept.blocks },
    };
  });
}
