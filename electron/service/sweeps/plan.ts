import { DEFAULT_SETTINGS, type Settings } from '#shared/app/settings';
import { InputError } from '#shared/errors';
import { formatCount } from '#shared/format';
import { Budget } from '#shared/log/options';
import { readReach } from '#shared/network/reach';
import { type Pace, SWEEP_LIMITS } from '#shared/sweeps/order';
import { type NamedTask, startOf } from '#shared/sweeps/tasks';
import { type Axes, budgetOf, type Combinations, combine, type Variant } from '#shared/sweeps/variants';
import { checkAttachments, filesAt } from '../../agent/attachments/attachments';
import type { Home } from '../../store/home';
import { loadSettings } from '../../store/settings';
import type { Recipe } from '../../store/sweeps';
import { planStart } from '../things/start-plan';

/** A new sweep, as flags or a window describe it. */
export interface SweepPlan extends Axes, Pace {
  file: string;
  tasks: NamedTask[];
  repeat: number;
  /** They win over a task's own limits, judge and system prompt. */
  settings: Partial<Settings>;
  pins?: number[];
  /** A folder that holds all the tasks' files, and that the sweep takes over. */
  uploads?: string;
}

/** What a sweep's runs have in common. */
export function commonSettings({ saved, chosen }: Recipe): Settings {
  return { ...DEFAULT_SETTINGS, ...saved, ...chosen };
}

export interface RunSetUp {
  settings: Settings;
  pins?: number[];
  /** Not where pins are varied: a variant's name lists all that it pins. */
  pinsAttachments: boolean;
}

export function setUpRun(recipe: Recipe, task: NamedTask, variant: Variant): RunSetUp {
  const { saved, chosen } = recipe;
  const common = commonSettings(recipe);
  const { keep, batch, pins } = budgetOf(variant, Budget.parse({ ...common, pins: recipe.pins }));
  const settings = {
    ...common,
    ...task.limits,
    judge: task.judge ?? '',
    systemPrompt: task.system ?? common.systemPrompt,
    ...chosen,
    // A task that names its hosts reaches no others, whatever the rest of the sweep does.
    network: common.network && !startOf(task).allow,
    keep,
    batch,
    recall: variant.recall ?? chosen.recall ?? task.recall ?? saved.recall ?? false,
  };
  return { settings, pins, pinsAttachments: !variant.pins && pins?.length !== 0 };
}

/** Each run reads its files and its profile afresh, so one that cannot be used would fail them all. */
export async function checkStarts(home: Home, recipe: Recipe): Promise<void> {
  const { network } = commonSettings(recipe);
  for (const task of recipe.tasks) {
    const from = startOf(task);
    try {
      await checkAttachments(filesAt(from.attach));
      await planStart(home, from, readReach({ allow: from.allow }, network));
    } catch (error) {
      throw error instanceof InputError
        ? new InputError(`“${task.name}” cannot start. ${error.message}`)
        : error;
    }
  }
}

/** Settles what a plan will run, and refuses one that cannot be run. */
export async function workOut(home: Home, plan: SweepPlan): Promise<Combinations & { recipe: Recipe }> {
  const { tasks, repeat, pins } = plan;
  const chosen = Object.fromEntries(Object.entries(plan.settings).filter(([, value]) => value !== undefined));
  const settings = await loadSettings(home, chosen);
  const { variants, leftOut } = combine(plan, Budget.parse({ ...settings, pins }));
  if (variants.length === 0) throw new InputError(`No combination is left to run. ${leftOut.join(' ')}`);
  const runs = tasks.length * variants.length * repeat;
  if (runs > SWEEP_LIMITS.runs) {
    throw new InputError(
      `That makes ${formatCount(runs)} runs, and a sweep has at most ${formatCount(SWEEP_LIMITS.runs)}. Use fewer tasks, values or repeats.`,
    );
  }
  const recipe = { tasks, saved: await loadSettings(home), chosen, pins };
  await checkStarts(home, recipe);
  return { variants, leftOut, recipe };
}
