import { plural } from '../format';
import { formatKeep, type Keep, rankOf } from '../log/options';
import { formatRateRange, type Score, scoresOf } from './scores';
import { isComplete, type RunResult, resultOf, runsOf, type Sweep } from './sweep';
import { formatVariant } from './variants';

/** What a sweep shows, and what it leaves open. */
export interface Conclusion {
  /** The first N that works, in any of its variants. */
  smallestKeep: Keep | null;
  /** Whether each of the sweep's N below it has failed, rather than gone untested. */
  smallerFailed: boolean;
  headline: string;
  caveats: string[];
}

/** Goes with every table of costs. */
export const SHARED_CACHE = 'Runs share the prompt cache, so the first can cost more, whatever their N.';

const TASKS_NAMED = 3;
const UNCOUNTED: [RunResult, string][] = [
  ['error', 'error'],
  ['void', 'void run'],
  ['stopped', 'stopped run'],
];

function isOpen({ works, failures }: Score): boolean {
  return !works && failures === 0;
}

function named(scores: Score[]): string {
  return `N = ${scores.map(formatVariant).join(', ')}`;
}

function headlineOf(scores: Score[], best: Score | undefined, open: Score[], soFar: string): string {
  if (best) {
    return open.length > 0
      ? `${named([best])} works${soFar}. Whether ${named(open)} would is not known.`
      : `Of those tried, the smallest N that still works${soFar} is ${formatVariant(best)}.`;
  }
  if (scores.every(({ successRate }) => successRate === null)) return `No N has been tested${soFar}.`;
  return open.length > 0
    ? `No N has been shown to work${soFar}. Whether ${named(open)} would is not known.`
    : `Every N that was tried has failed at least once${soFar}.`;
}

function evidenceFor(best: Score): string[] {
  const { successes, successRange } = best;
  if (!successRange) return [];
  const runs = `${successes} of ${plural(successes, 'run')}`;
  return [
    `${named([best])} passed ${runs}, which fits a true success rate of ${formatRateRange(successRange)}.`,
  ];
}

/** How the other variants of the N that works did. */
function besideIt(best: Score, scores: Score[]): string[] {
  const others = scores.filter((score) => score.keep === best.keep && score !== best);
  const working = others.filter(({ works }) => works);
  const failing = others.filter(({ failures }) => failures > 0);
  const [floor = 0] = best.successRange ?? [];
  const close = failing.filter(({ successRange }) => successRange && successRange[1] >= floor);
  return [
    ...(working.length > 0 ? [`${named(working)} passed every run too.`] : []),
    ...(failing.length > 0 ? [`${named(failing)} failed at least once.`] : []),
    ...(close.length > 0
      ? [`The 95% ranges of ${named([best, ...close])} overlap, so chance may be all that sets them apart.`]
      : []),
  ];
}

/** The values between the N that works and the sweep's next below it. */
function skippedBelow(keep: Keep, keeps: Keep[]): string[] {
  const below = keeps[keeps.indexOf(keep) - 1];
  if (typeof below !== 'number') return keep === 0 ? [] : ['No smaller N was tried.'];
  if (keep === below + 1) return [];
  return [
    keep === below + 2
      ? `N = ${below + 1} was not tried.`
      : `No N between ${below} and ${formatKeep(keep)} was tried.`,
  ];
}

function gapIn(sweep: Sweep, score: Score): string[] {
  const { untested, voided } = score;
  if (untested.length === 0)
    return voided > 0 ? [`${named([score])} leaves out ${plural(voided, 'void run')}.`] : [];
  const results = runsOf(sweep, score)
    .filter((run) => untested.includes(run.task))
    .map(resultOf);
  const causes = UNCOUNTED.flatMap(([result, noun]) => {
    const count = results.filter((each) => each === result).length;
    return count > 0 ? plural(count, noun) : [];
  });
  const tasks =
    untested.length > TASKS_NAMED
      ? plural(untested.length, 'task')
      : untested.map((name) => `“${name}”`).join(', ');
  const scope = untested.length < sweep.tasks.length ? ` on ${tasks}` : '';
  return [`${named([score])} was not tested${scope}: ${causes.join(', ') || 'no run has ended'}.`];
}

export function conclusionOf(sweep: Sweep): Conclusion {
  const scores = scoresOf(sweep);
  const best = scores.find(({ works }) => works);
  const rank = best ? rankOf(best.keep) : Infinity;
  const open = scores.filter((score) => rankOf(score.keep) < rank && isOpen(score));
  const failingAbove = scores.filter(({ keep, failures }) => rankOf(keep) > rank && failures > 0);
  return {
    smallestKeep: best?.keep ?? null,
    smallerFailed: open.length === 0,
    headline: headlineOf(scores, best, open, isComplete(sweep) ? '' : ' so far'),
    caveats: [
      ...scores.flatMap((score) => gapIn(sweep, score)),
      ...(best
        ? [...skippedBelow(best.keep, sweep.keeps), ...evidenceFor(best), ...besideIt(best, scores)]
        : []),
      ...(failingAbove.length > 0
        ? [`${named(failingAbove)} failed at least once, with more images allowed.`]
        : []),
    ],
  };
}
