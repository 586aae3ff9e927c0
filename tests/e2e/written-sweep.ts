import { SWEEP_FORMAT } from '#shared/sweeps/sweep';
import { findHome } from '../../electron/store/home';
import { saveSweep } from '../../electron/store/sweeps';

const spending = { turns: 4, inputTokens: 9000, outputTokens: 300, cost: 0.25 };

/** One task, which fails at N = 1 and passes at 3 and All. The run at 3 is the session of `writeTurns`. */
export function writeSweep(home: string): Promise<void> {
  const run = (keep, result, more = {}) => ({ task: 'note', keep, repeat: 1, result, ...spending, ...more });
  return saveSweep(findHome(home), {
    format: SWEEP_FORMAT,
    id: 'first',
    createdAt: 0,
    file: 'tasks.yaml',
    model: 'claude-sonnet-4-6',
    tasks: ['note'],
    keeps: [1, 3, 'all'],
    repeat: 1,
    runs: [
      run(1, 'failure', { reason: 'The note is empty.' }),
      run(3, 'success', { session: 'written' }),
      run('all', 'success'),
    ],
  });
}
