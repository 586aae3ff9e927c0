import type { Forecast } from '#shared/forecast/forecast';
import { missOf } from '#shared/forecast/misses';
import { formatKeep } from '#shared/log/options';
import type { Remark, Turn } from '#shared/log/transcript';
import { departuresIn } from '#shared/replay/departures';
import { describeRecall, recallsIn } from '../../context/recalls';

/** Something worth finding among a session's turns. */
export interface Landmark {
  kind: 'cache-miss' | 'new-keep' | 'error' | 'departure' | 'recall';
  label: string;
}

function isError(remark: Remark): boolean {
  if (remark.type === 'notice') return remark.level === 'error';
  return remark.type === 'image_lost' || (remark.type === 'run_ended' && remark.outcome === 'failed');
}

function errorOf({ failure, steps, remarks }: Turn): string | undefined {
  if (failure !== undefined) return 'no reply';
  if (steps.some(({ result }) => result?.isError)) return 'an action failed';
  return remarks.some(isError) ? 'error' : undefined;
}

export function landmarksOf(row: Forecast, previous: Forecast | undefined): Landmark[] {
  const { turn, budget, style } = row;
  const miss = missOf(row);
  const landmarks: Landmark[] = [];
  const error = errorOf(turn);
  if (miss) landmarks.push({ kind: 'cache-miss', label: miss.label });
  if (previous && style.isOurs && previous.budget.keep !== budget.keep) {
    const label = `N ${formatKeep(previous.budget.keep)} → ${formatKeep(budget.keep)}`;
    landmarks.push({ kind: 'new-keep', label });
  }
  if (departuresIn(turn).length > 0) landmarks.push({ kind: 'departure', label: 'screen differs' });
  for (const recall of recallsIn(row)) landmarks.push({ kind: 'recall', label: describeRecall(recall) });
  if (error) landmarks.push({ kind: 'error', label: error });
  return landmarks;
}
