import { formatDollars, oneLine, plural } from '#shared/format';
import { conclusionOf, SHARED_CACHE } from '#shared/sweeps/conclusion';
import { describeEstimate, type SweepEstimate } from '#shared/sweeps/order';
import { orDash, SCORE_COLUMNS, scoresOf } from '#shared/sweeps/scores';
import {
  describeSpent,
  describeTrial,
  isComplete,
  plannedRuns,
  resultOf,
  runsLeft,
  type Sweep,
  spentBy,
  totalSpending,
} from '#shared/sweeps/sweep';
import type { Service } from '../service/service';
import type { Sitting } from '../service/sweeps/sitting';
import { EXIT, note, print, printJson, printTable } from './output';
import { noteActivity } from './progress';

/** Many runs wait for the same thing, which is said once in this time. */
const REPEAT_AFTER_MS = 5000;

export function estimateLines(estimate: SweepEstimate): string[] {
  const details = [...estimate.assumptions, ...estimate.leftOut];
  return [describeEstimate(estimate), ...details.map((line) => `  ${line}`)];
}

function noteProgress({ sessions }: Service, sitting: Sitting): void {
  const { sweep } = sitting;
  sitting.on('start', (trial, session) => note(`Started ${describeTrial(trial)}: session ${session}`));
  sitting.on('retry', (run) => note(`Trying ${describeTrial(run)} again: ${oneLine(run.reason ?? '', 600)}`));
  sitting.on('wait', (reason) => note(`Waiting for room: ${oneLine(reason, 600)}`));
  sitting.on('end', (run) => {
    const count = `[${sweep.runs.length}/${plannedRuns(sweep)}]`;
    note(`${count} ${describeTrial(run)}: ${resultOf(run)} after ${plural(run.turns, 'turn')}`);
    if (run.reason) note(`  ${oneLine(run.reason, 600)}`);
  });
  const saidAt = new Map<string, number>();
  sessions.on('activity', (id) => {
    const activity = sessions.find(id)?.activity;
    if (!activity || activity.kind === 'starting') return;
    if (activity.kind === 'retrying' || activity.kind === 'waiting') {
      const subject = activity.kind === 'retrying' ? activity.reason : activity.what;
      if (Date.now() - (saidAt.get(subject) ?? 0) < REPEAT_AFTER_MS) return;
      saidAt.set(subject, Date.now());
    }
    noteActivity(activity);
  });
}

async function printScores(sweep: Sweep): Promise<void> {
  await printTable(
    SCORE_COLUMNS.map((column) => ({
      ...column,
      align: column.title === 'N' && sweep.variants ? undefined : 'right',
    })),
    scoresOf(sweep),
  );
  const { runs, retried } = sweep;
  const spent = describeSpent(sweep) ?? '–';
  print(`\nTurns, tokens and cost are means for one run. In all: ${plural(runs.length, 'run')}, ${spent}.`);
  if (retried) {
    const cost = orDash(totalSpending(retried).cost, formatDollars);
    print(`Of that, ${cost} went on ${plural(retried.length, 'unfinished attempt')}.`);
  }
  if (runs.length > 1) print(SHARED_CACHE);
  const { headline, caveats } = conclusionOf(sweep);
  print(headline);
  for (const caveat of caveats) print(`  ${caveat}`);
}

/** Reports on a sweep until it ends or is `interrupted`, and prints the result. */
export async function followSweep(
  service: Service,
  sitting: Sitting,
  interrupted: Promise<void>,
  { json }: { json?: boolean },
): Promise<void> {
  const { id } = sitting.sweep;
  note(`Sweep ${id}: ${plural(runsLeft(sitting.sweep), 'run')} to do.`);
  void interrupted.then(() => sitting.stop());
  noteProgress(service, sitting);

  const sweep = await sitting.run().finally(() => service.dispose());
  const complete = isComplete(sweep);
  const conclusion = conclusionOf(sweep);
  if (sweep.halted) note(oneLine(sweep.halted, 600));
  if (!complete) note('The sweep was stopped. The results so far are kept.');
  const isCapped = (spentBy(sweep) ?? 0) >= (sweep.cap ?? Infinity);
  if (runsLeft(sweep) > 0) note(`To go on: afterimage sweep resume ${id}${isCapped ? ' --cap DOLLARS' : ''}`);
  if (json) printJson({ ...sweep, complete, spent: spentBy(sweep), ...conclusion, results: scoresOf(sweep) });
  else await printScores(sweep);
  const sound = complete && sweep.runs.every(({ result }) => result !== 'error');
  process.exitCode = sound && conclusion.smallestKeep !== null ? EXIT.ok : EXIT.failed;
}
