import { randomUUID } from 'node:crypto';
import { basename, join, relative } from 'node:path';
import { InputError } from '#shared/errors';
import { formatDollars } from '#shared/format';
import { chosenModel, type ModelOverrides } from '#shared/models/models';
import type { Pace } from '#shared/sweeps/order';
import { isFinal, runsLeft, SWEEP_FORMAT, type Sweep, spentBy } from '#shared/sweeps/sweep';
import { withPaths } from '#shared/sweeps/task-files';
import { optionsOf } from '#shared/sweeps/variants';
import type { Backend } from '../../sandbox/backend';
import { lockHolder } from '../../store/lock';
import { loadSettings } from '../../store/settings';
import {
  keepUploads,
  loadRecipe,
  lockSweep,
  type Recipe,
  readStarts,
  reopenSweep,
  saveRecipe,
  saveSweep,
} from '../../store/sweeps';
import { choiceFor, findEngine } from '../engine/desktops';
import { removeLeftovers } from '../session/removal';
import { recoverAttempt } from './attempt';
import { checkStarts, commonSettings, type SweepPlan, workOut } from './plan';
import { Sitting, type SweepHost } from './sitting';

/** Throws what would otherwise be the same error for every run, and gives the engine. */
async function checkReady(
  host: SweepHost,
  recipe: Recipe,
  models: ModelOverrides,
  cap?: number,
): Promise<Backend> {
  const settings = commonSettings(recipe);
  const model = chosenModel(settings, models);
  if (cap !== undefined && !model.price) {
    throw new InputError(
      `${settings.model} has no known price, so a cap cannot be kept. Give it a price in Settings, or leave the cap out.`,
    );
  }
  await host.keys.check(model);
  return findEngine(host.home, settings);
}

function bindServer(
  { home, keys }: SweepHost,
  { id }: Sweep,
  recipe: Recipe,
  models: ModelOverrides,
): Promise<void> {
  return keys.bind(chosenModel(commonSettings(recipe), models), join(home.sweeps, id));
}

/** Stores a new sweep, and holds it until its sitting has run. */
export async function startSweep(host: SweepHost, plan: SweepPlan): Promise<Sitting> {
  const { home } = host;
  const { recipe, variants, leftOut } = await workOut(home, plan);
  const { model, models } = commonSettings(recipe);
  const { cluster } = await checkReady(host, recipe, models, plan.cap);
  // Or `kubectl config use-context` would move the runs that are left to another cluster.
  if (cluster) recipe.chosen = { ...recipe.chosen, ...choiceFor(cluster) };
  const sweep: Sweep = {
    format: SWEEP_FORMAT,
    id: randomUUID(),
    createdAt: Date.now(),
    file: basename(plan.file),
    model,
    tasks: plan.tasks.map(({ name }) => name),
    keeps: [...new Set(variants.map(({ keep }) => keep))],
    variants: variants.some((variant) => optionsOf(variant).length > 0) ? variants : undefined,
    leftOut: leftOut.length > 0 ? leftOut : undefined,
    repeat: plan.repeat,
    parallel: plan.parallel,
    cap: plan.cap,
    runs: [],
  };
  const lock = await lockSweep(home, sweep);
  try {
    const { uploads } = plan;
    if (uploads) {
      const kept = await keepUploads(home, sweep.id, uploads);
      const moved = (path: string): string => join(kept, relative(uploads, path));
      recipe.tasks = recipe.tasks.map((task) => withPaths(task, moved));
    }
    await saveRecipe(home, sweep.id, recipe);
    await bindServer(host, sweep, recipe, models);
    await saveSweep(home, sweep);
    return new Sitting(host, { sweep, recipe, models, lock });
  } catch (error) {
    await lock?.release();
    throw error;
  }
}

/** Adds the runs that a crash kept out of the sweep's file, from their own logs. */
async function recover(
  { home, library }: SweepHost,
  sweep: Sweep,
  recipe: Recipe,
  models: ModelOverrides,
): Promise<void> {
  const known = new Set([...sweep.runs, ...(sweep.retried ?? [])].map(({ session }) => session));
  for (const started of await readStarts(home, sweep.id)) {
    const task = recipe.tasks.find(({ name }) => name === started.task);
    if (!task || known.has(started.session)) continue;
    const attempted = await recoverAttempt(library, started.session, { task, models });
    if (!attempted) continue;
    sweep.runs.push({ ...started, ...attempted });
    // The crash left its desktop running, unless a person has taken the session up since.
    if (!(await lockHolder(library.folderOf(started.session))))
      await removeLeftovers(home, started.session).catch(() => {});
  }
  sweep.underWay = undefined;
}

/** Takes up a sweep that was stopped or has crashed. A cap of null lifts the one that it had. */
export async function resumeSweep(
  host: SweepHost,
  id: string,
  changes: { parallel?: Pace['parallel']; cap?: Pace['cap'] | null } = {},
): Promise<Sitting> {
  const { home } = host;
  const { sweep, lock } = await reopenSweep(home, id);
  try {
    const recipe = await loadRecipe(home, id);
    if (!recipe)
      throw new InputError('This sweep did not keep its tasks, so it cannot be resumed. Start a new one.');
    const { models } = await loadSettings(home);
    await recover(host, sweep, recipe, models);
    const { parallel = sweep.parallel, cap = sweep.cap } = changes;
    Object.assign(sweep, { parallel, cap: cap ?? undefined, halted: undefined });
    if (runsLeft(sweep) > 0) {
      checkCap(sweep);
      await checkStarts(home, recipe);
      await bindServer(host, sweep, recipe, models);
      await checkReady(host, recipe, models, sweep.cap);
    }
    const retried = [...(sweep.retried ?? []), ...sweep.runs.filter((run) => !isFinal(run))];
    if (retried.length > 0) Object.assign(sweep, { retried, runs: sweep.runs.filter(isFinal) });
    await saveSweep(home, sweep);
    return new Sitting(host, { sweep, recipe, models, lock });
  } catch (error) {
    await lock.release();
    throw error;
  }
}

function checkCap(sweep: Sweep): void {
  const { cap } = sweep;
  const spent = spentBy(sweep);
  if (cap === undefined || (spent !== null && spent < cap)) return;
  throw new InputError(
    spent === null
      ? 'What this sweep has spent is not known, so a cap cannot be kept. Leave the cap out.'
      : `This sweep has spent ${formatDollars(spent)}, and its cap is ${formatDollars(cap)}. Give it a higher cap.`,
  );
}
