import { readdir, readFile } from 'node:fs/promises';
import { join, sep } from 'node:path';
import type { Handlers } from '#shared/app/contract';
import { readReach } from '#shared/network/reach';
import type { SweepOrder } from '#shared/sweeps/order';
import { matchUploads, pathsIn, withPaths } from '#shared/sweeps/task-files';
import { startOf } from '#shared/sweeps/tasks';
import { appPaths } from '../../paths';
import { namesIn } from '../../store/files';
import type { SweepPlan } from '../sweeps/plan';
import type { Sitting, SweepHost } from '../sweeps/sitting';
import type { UploadedCopies } from './uploaded-copies';

const EXAMPLES = join(appPaths.resources, 'tasks');

export interface SweepParts extends SweepHost {
  /** Runs a sweep until it ends or the service does, whatever becomes of the window. */
  runInBackground(sitting: Sitting): void;
}

async function planOf({ source, model, network, forward, allow, ...order }: SweepOrder): Promise<SweepPlan> {
  const { parseTasks } = await import('../sweeps/task-file');
  const reach = readReach({ network, forward, allow });
  const from = { forward: reach.forward, allow: reach.allow };
  const tasks = parseTasks(source, order.file).map((task) => ({ ...task, ...startOf(task, from) }));
  // Nobody approves the actions of so many runs.
  return { ...order, tasks, settings: { model, network, approve: false } };
}

/** A page never reaches a path on the host: its tasks get only what it has uploaded to `folder`. */
async function withUploads(plan: SweepPlan, folder: string): Promise<SweepPlan> {
  const uploaded = (await readdir(folder, { recursive: true })).map((path) => path.replaceAll(sep, '/'));
  const found = matchUploads(pathsIn(plan.tasks), uploaded);
  const tasks = plan.tasks.map((task) => withPaths(task, (path) => join(folder, found(path))));
  return { ...plan, tasks, uploads: folder };
}

export function sweepHandlers(
  service: SweepParts,
  copies: UploadedCopies,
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
      const plan = await planOf(order);
      // The files are not uploaded yet, and neither they nor their pages change the figure.
      const tasks = plan.tasks.map(({ attach: _attach, copy: _copy, open: _open, ...task }) => task);
      return { ...(await estimateSweep(home, { ...plan, tasks })), paths: pathsIn(plan.tasks) };
    },
    async startSweep(order) {
      const { startSweep } = await import('../sweeps/open');
      const plan = await planOf(order);
      const sitting = await (pathsIn(plan.tasks).length > 0
        ? copies.useFolder(async (folder) => startSweep(service, await withUploads(plan, folder)))
        : startSweep(service, plan));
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
