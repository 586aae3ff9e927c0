import type { Figures } from '#shared/forecast/savings';
import { formatSum, formatTokens } from '#shared/format';

/** How much a budget saved, without its sign: in dollars, or in tokens where there is no price. */
export function savedAmount({ cost, tokens }: Figures): { amount: string; isLoss: boolean } | undefined {
  if (cost !== null) return { amount: formatSum(Math.abs(cost)), isLoss: cost < 0 };
  return tokens === null
    ? undefined
    : { amount: `${formatTokens(Math.abs(tokens))} tokens`, isLoss: tokens < 0 };
}
