import { expect, it } from 'vitest';
import { conclusionOf } from '#shared/sweeps/conclusion';
import { formatRateRange, scoresOf } from '#shared/sweeps/scores';
import { whyVoid } from '#shared/sweeps/sweep';
import { grade } from '../../../electron/service/sweeps/attempt';
import { findHome } from '../../../electron/store/home';
import { listSweeps, lockSweep, saveSweep } from '../../../electron/store/sweeps';
import { tempFolder } from '../../support/temp';

const checking = (result) => async () => ({ verdict: { result, reason: 'So.' }, output: '' });
const CHECKS = {
  none: undefined,
  passes: checking('pass'),
  fails: checking('fail'),
  breaks: checking('error'),
};

function sweepOf(runs) {
  const header = { format: 1, id: 'one', createdAt: 0, file: 'f', model: 'm' };
  const spending = { repeat: 1, turns: 2, inputTokens: 10, outputTokens: 1 };
  const ended = runs.map(([task, keep, result, cost = 1]) => ({ task, keep, result, cost, ...spending }));
  return { ...header, tasks: ['a', 'b'], keeps: [1, 3, 'all'], repeat: 1, runs: ended };
}

it.each([
  ['finished', 'none', 'none', 'success'],
  ['limit', 'none', 'none', 'failure'],
  ['limit', 'passes', 'none', 'success'],
  ['finished', 'passes', 'pass', 'success'],
  ['finished', 'fails', 'pass', 'failure'],
  ['finished', 'passes', 'fail', 'failure'],
  ['finished', 'passes', 'error', 'error'],
  ['finished', 'breaks', 'pass', 'error'],
  ['refused', 'passes', 'unheard', 'failure'],
  ['failed', 'passes', 'none', 'error'],
  ['stopped', 'passes', 'none', 'stopped'],
])('grades %s, with check %s and judge %s, as %s', async (outcome, check, judge, result) => {
  const verdict = ['none', 'unheard'].includes(judge) ? undefined : { result: judge, reason: 'So.' };
  const tests = { check: CHECKS[check], judged: judge !== 'none' };
  expect(await grade({ outcome, verdict }, tests)).toMatchObject({ result });
});

it('keeps errors out of the scores, and trusts no N at which a task went untested', () => {
  const sweep = sweepOf([
    ['a', 1, 'success', 1],
    ['b', 1, 'failure', 3],
    ['a', 3, 'success', 4],
    ['b', 3, 'error', 0],
    ['a', 'all', 'success', null],
    ['b', 'all', 'success', null],
  ]);
  expect(scoresOf(sweep)).toMatchObject([
    { successRate: 0.5, cost: 2, works: false },
    { successRate: 1, errors: 1, cost: 4, works: false },
    { successRate: 1, cost: null, works: true },
  ]);
  expect(conclusionOf(sweep)).toEqual({
    smallestKeep: 'all',
    smallerFailed: false,
    headline: 'N = All works. Whether N = 3 would is not known.',
    caveats: [
      'N = 3 was not tested on “b”: 1 error.',
      'No N between 3 and All was tried.',
      'N = All passed 2 of 2 runs, which fits a true success rate of 34–100%.',
    ],
  });
});

it.each([
  [
    'error success success',
    'N = 3 works. Whether N = 1 would is not known.',
    'N = 1 was not tested: 1 error.',
  ],
  [
    'failure success success',
    'Of those tried, the smallest N that still works is 3.',
    'N = 2 was not tried.',
  ],
  [
    'success failure success',
    'Of those tried, the smallest N that still works is 1.',
    'N = 3 failed at least once',
  ],
  [
    'failure stopped',
    'No N has been shown to work so far. Whether N = 3, All would is not known.',
    'no run has ended',
  ],
  ['error error error', 'No N has been tested.', 'N = All was not tested'],
  ['failure failure failure', 'Every N that was tried has failed at least once.', ''],
])('concludes from %s only what it shows', (results, headline, caveat) => {
  const runs = results.split(' ').map((result, index) => ['a', [1, 3, 'all'][index], result]);
  const conclusion = conclusionOf({ ...sweepOf(runs), tasks: ['a'] });
  expect(conclusion.headline).toBe(headline);
  expect(conclusion.caveats.join(' ')).toContain(caveat);
});

it.each([
  [0, 1, '0–80%'],
  [1, 1, '20–100%'],
  [5, 10, '23–77%'],
  [199, 200, '97–100%'],
])('gives %i of %i the range %s', (successes, length, range) => {
  const runs = Array.from({ length }, (_, index) => ['a', 1, index < successes ? 'success' : 'failure']);
  expect(formatRateRange(scoresOf(sweepOf(runs))[0].successRange)).toBe(range);
});

it('voids a run whose budget changed, even if it changed back', () => {
  const budget = (keep, more = {}) => ({ type: 'budget', budget: { keep, ...more } });
  expect(whyVoid([budget(3), budget(3)])).toBeUndefined();
  expect(whyVoid([budget(3), budget('all'), budget(3)])).toBe('N was changed from 3 to All during the run.');
  expect(whyVoid([budget(3), budget(3, { batch: 5 })])).toContain('An option');
  expect(whyVoid([budget(3), { ...budget(1), reason: 'Refused.' }])).toBe(
    'Afterimage had to lower N from 3. Refused.',
  );
});

it('lists a sweep as running while it is locked, and names one from a newer release', async () => {
  const home = findHome(tempFolder());
  const sweep = sweepOf([]);
  const lock = await lockSweep(home, sweep);
  await saveSweep(home, sweep);
  await saveSweep(home, { ...sweep, id: 'two', format: 2 });
  expect(await listSweeps(home)).toEqual({
    sweeps: [{ ...sweep, running: true }],
    problems: [expect.stringContaining('newer format')],
  });
  await lock.release();
  expect((await listSweeps(home)).sweeps[0].running).toBe(false);
});
