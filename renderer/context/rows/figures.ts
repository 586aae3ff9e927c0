import {
  describeReasoning,
  droppedThoughts,
  isCacheKnown,
  notableMisses,
  shownUsage,
} from '#shared/findings/row-figures';
import { symptomsOf } from '#shared/findings/symptoms';
import { type Warning, warningsFor } from '#shared/findings/warnings';
import type { Forecast } from '#shared/forecast/forecast';
import { missOf } from '#shared/forecast/misses';
import { formatCount, formatDollars, formatPercent, plural } from '#shared/format';
import { totalInput } from '#shared/models/cost';
import { clearedPrefix } from '#shared/plan/weights';
import { isInferred } from '../evidence';
import { recallsIn } from '../recalls';

export interface Flag extends Warning {
  tone: 'error' | 'warning' | 'neutral';
}

/** What a row says beside its images. A figure that does not apply is absent. */
export interface Figures {
  cost?: string;
  cached?: string;
  /** Why no more was cached. */
  miss?: string;
  reasoning?: string;
  /** The gravest first. */
  flags: Flag[];
}

export function figuresOf(row: Forecast): Figures {
  const { failure } = row.turn;
  const warnings = warningsFor(row).map((warning): Flag => ({ ...warning, tone: 'warning' }));
  if (failure !== undefined)
    return { flags: [{ label: 'No reply', detail: failure, tone: 'error' }, ...warnings] };

  const { usage, isReported } = shownUsage(row);
  const input = totalInput(usage);
  const cached = input > 0 ? `${formatPercent(usage.cacheRead / input)} cached` : undefined;
  const misses = notableMisses(row).map((miss): Flag => ({ ...miss, tone: 'warning' }));
  const symptoms = symptomsOf(row).map((symptom): Flag => ({ ...symptom, tone: 'warning' }));
  const clearing = isReported ? reportedClearing(row) : expectedClearing(row);
  return {
    cost: row.cost === null ? undefined : `${isReported ? '' : '≈ '}${formatDollars(row.cost)}`,
    cached: isCacheKnown(row) ? cached : 'cache not known',
    miss: isCacheKnown(row) ? missOf(row)?.detail : 'Whether the server caches is not known.',
    reasoning: describeReasoning(row),
    flags: [
      ...byHand(row),
      ...untouched(row),
      ...symptoms,
      ...warnings,
      ...recalls(row),
      ...misses,
      ...clearing,
      ...inference(row),
    ],
  };
}

/** Once reasoning is being lost, it is lost on most turns. Only the turn on which that starts is flagged. */
export function reasoningLoss(row: Forecast, previous: Forecast | undefined): Flag[] {
  if (droppedThoughts(row) === 0 || (previous && droppedThoughts(previous) > 0)) return [];
  const detail =
    'This model ties its thinking to the exact prompt before it. Eliding an image edits that prompt, so the ' +
    'thinking that follows the image is dropped. “More” shows how much, turn by turn.';
  return [{ label: 'Loses reasoning', detail, tone: 'warning' }];
}

function byHand({ turn }: Forecast): Flag[] {
  const detail =
    'You made this call, so its request was never sent. The figures are what it would have cost.';
  return turn.request?.byHand ? [{ label: 'By hand', detail, tone: 'neutral' }] : [];
}

function untouched({ basis, turn }: Forecast): Flag[] {
  const why = basis === 'recorded' && turn.request?.untouched;
  const detail = `The agent's own request went out, because ${why}.`;
  return why ? [{ label: 'N not applied', detail, tone: 'warning' }] : [];
}

function recalls(row: Forecast): Flag[] {
  return recallsIn(row).map(({ original, number, isSent }) => {
    const asked = `The model asked for image ${original} again. The copy is image ${number}`;
    return isSent
      ? { label: `Recalled ${original}`, detail: `${asked}, and counts towards N.`, tone: 'neutral' }
      : {
          label: `Recall of ${original} unsent`,
          detail: `${asked}, and gets no place within N.`,
          tone: 'warning',
        };
  });
}

function inference({ basis, turn }: Forecast): Flag[] {
  if (basis === 'planned' || !isInferred(turn)) return [];
  const detail = 'The log does not have this request. It is worked out from a later history.';
  return [{ label: 'Inferred', detail, tone: 'neutral' }];
}

function reportedClearing({ turn }: Forecast): Flag[] {
  const cleared = turn.reply?.cleared;
  if (!cleared?.results) return [];
  const detail = `The API says that it cleared ${plural(cleared.results, 'tool result')}, ${plural(cleared.tokens, 'token')} in all.`;
  return [{ label: `API cleared ${formatCount(cleared.results)}`, detail, tone: 'neutral' }];
}

function expectedClearing(row: Forecast): Flag[] {
  const results = clearedPrefix(row)?.results;
  if (!results) return [];
  const detail = `The API is expected to clear about ${plural(results, 'tool result')}. Only its reply can say.`;
  return [{ label: 'Approximate', detail, tone: 'neutral' }];
}
