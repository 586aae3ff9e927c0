import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Handlers } from '#shared/app/contract';
import type { SweepOrder } from '#shared/app/sweep-order';
import { InputError } from '#shared/errors';
import { appPaths } from '../../paths';
import { namesIn } from '../../store/files';
import type { SweepPlan } from '../sweeps/plan';
import type { Sitting, SweepHost } from '../sweeps/sitting';

const EXAMPLES = join(appPaths.resources, 'tasks');

export interface SweepParts extends SweepHost {
  /** Runs a sweep until it ends or the service does, whatever becomes of the window. */
  runInBackground(sitting: Sitting): void;
}

async function planOf({ source, model, network, ...order }: SweepOrder): Promise<SweepPlan> {
  const { parseTasks } = await import('../sweeps/task-file');
  const tasks = parseTasks(source, order.file);
  const withFiles = tasks.find(({ attach, copy }) => attach ?? copy);
  if (withFiles) {
    throw new InputError(
      `“${withFiles.name}” has "${withFiles.attach ? 'attach' : 'copy'}", and the window cannot read files by their paths. Start this sweep with: afterimage run --tasks FILE`,
    );
  }
  // Nobody approves the actions of so many runs.
  return { ...order, tasks, settings: { model, network, approve: false } };
}

export function sweepHandlers(
  service: SweepParts,
): Pick<
  Handlers,
  'listSweeps' | 'listExamples' | 'estimateSweep' | 'startSweep' | 'resumeSweep' | 'stopSweep'
> {
  const { home } = service;
  return {
    async listSweeps() {
      const { listSweeps } = await import('../../store/sweeps');
      return listSweeps(home);
    },
    async listExamples() {
      const files = (await namesIn(EXAMPLES)).filter((file) => file !== 'schema.json');
      return Promise.all(
        files.map(async (file) => ({ file, source: await readFile(join(EXAMPLES, file), 'utf8') })),
      );
    },
    async estimateSweep(order) {
      const { estimateSweep } = await import('../sweeps/estimate');
      return estimateSweep(home, await planOf(order));
    },
    async startSweep(order) {
      const { startSweep } = await import('../sweeps/open');
      const sitting = await startSweep(service, await planOf(order));
      service.runInBackground(sitting);
      return { sweep: sitting.sweep.id };
    },
    async resumeSweep({ sweep, ...changes }) {
      const { resumeSweep } = await import('../sweeps/open');
      service.runInBackground(await resumeSweep(service, sweep, changes));
    },
    async stopSweep({ sweep }) {
      const { askToStop } = await import('../../store/sweeps');
      await askToStop(home, sweep);
    },
  };
}
