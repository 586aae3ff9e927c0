import type { Preview } from '../forecast/preview';
import { MEASURED_ERROR } from '../models/tokens';

/** How far to trust a session's token estimates. */
export interface Margin {
  /** Absent where nothing tells. */
  share?: number;
  brief: string;
  sentence: string;
}

/** Rounded up, so that an estimate never passes for exact. */
function percentOf(share: number): string {
  return `${Math.max(1, Math.ceil(1000 * share)) / 10}%`;
}

/** A script's usage is simulated, so agreeing with it proves nothing. The error on real requests stands in. */
export function marginOf(preview: Preview, isScripted: boolean): Margin {
  const own = isScripted ? undefined : preview.estimateError;
  const { plainTools, maker } = preview.model;
  if (own === undefined && plainTools && maker !== 'anthropic')
    return {
      brief: 'error not known',
      sentence: 'These estimates follow Claude’s rules. How far off they are for this model is not known.',
    };
  const share = own ?? MEASURED_ERROR.median;
  const percent = percentOf(share);
  const sentence =
    own === undefined
      ? `On real requests, token estimates are off by a median of ${percent}, and one in ten by over ${percentOf(MEASURED_ERROR.ninetieth)}.`
      : `Token estimates are off by ${percent} on average.`;
  return { share, brief: `often ${percent} off`, sentence };
}
