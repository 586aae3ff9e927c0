import type { Settings } from '#shared/app/settings';
import { Preview } from '#shared/forecast/preview';
import { formatDollars, plural } from '#shared/format';
import { text } from '#shared/log/content';
import { Conversation } from '#shared/log/conversation';
import { type Draft, FORMAT_VERSION } from '#shared/log/events';
import { Budget } from '#shared/log/options';
import { NO_USAGE } from '#shared/models/cost';
import { chosenModel } from '#shared/models/models';
import { planAsSent } from '#shared/plan/plan';
import type { SweepEstimate } from '#shared/sweeps/order';
import type { SweepRun } from '#shared/sweeps/sweep';
import { type NamedTask, startOf } from '#shared/sweeps/tasks';
import { formatVariant, type Variant } from '#shared/sweeps/variants';
import { createSetup } from '../../agent/setup';
import type { Home } from '../../store/home';
import { listSweeps, loadRecipe } from '../../store/sweeps';
import { commonSettings, type RunSetUp, type SweepPlan, setUpRun, workOut } from './plan';

/** What is assumed of a run that nothing is known about. */
const TYPICAL = { turns: 20, outputTokens: 200, screenshotBytes: 100_000, msPerEvent: 2000 } as const;
/** Tasks whose words differ by less than this share a forecast. */
const LENGTH_STEP = 1000;

interface ImaginedRun {
  settings: Settings;
  pins?: number[];
  instructions: string;
  turns: number;
}

/** The planner's forecast for a run in which every turn clicks and gets a screenshot. */
function forecastCost({ settings, pins, instructions, turns }: ImaginedRun): number {
  const conversation = new Conversation();
  const log = (draft: Draft): void =>
    conversation.apply({ ...draft, at: conversation.events.length * TYPICAL.msPerEvent });
  const model = chosenModel(settings, settings.models);
  const setup = createSetup(settings);
  const sandbox = { size: settings.size, network: false };
  log({ type: 'session', format: FORMAT_VERSION, id: 'imagined', task: instructions, sandbox });
  log(setup);
  log({ type: 'budget', budget: Budget.parse({ ...settings, pins }) });
  log({ type: 'message', from: 'user', parts: [text(instructions)] });
  for (let turn = 1; turn <= turns; turn++) {
    const { budget, sent, marks, bytes } = planAsSent(conversation, conversation.next, model);
    const id = String(turn).padStart(64, '0');
    const call = `toolu_${id.slice(-24)}`;
    const input = { action: 'left_click', coordinate: [100, 100] };
    const ref = { id, bytes: TYPICAL.screenshotBytes, ...setup.view, mediaType: 'image/png' } as const;
    log({ type: 'request', budget, sent, marks, bytes, hash: id });
    log({
      type: 'reply',
      stopReason: 'tool_use',
      usage: { ...NO_USAGE, output: TYPICAL.outputTokens },
      content: [{ type: 'tool_use', id: call, name: 'computer', input }],
    });
    log({ type: 'result', call, isError: false, parts: [{ type: 'image', kind: 'screenshot', ref }] });
  }
  return new Preview(conversation, model).total() ?? 0;
}

interface EarlierRun extends RunSetUp, Pick<SweepRun, 'turns' | 'cost'> {
  pricing: string;
}

/** By a task's name: the runs that were carried out with the same instructions and model. */
async function earlierRuns(
  home: Home,
  tasks: NamedTask[],
  model: string,
): Promise<Map<string, EarlierRun[]>> {
  const found = new Map(tasks.map(({ name }): [string, EarlierRun[]] => [name, []]));
  for (const sweep of (await listSweeps(home)).sweeps.filter((each) => each.model === model)) {
    const recipe = await loadRecipe(home, sweep.id).catch(() => undefined);
    const decided = sweep.runs.filter(({ result }) => result === 'success' || result === 'failure');
    for (const { name, instructions } of tasks) {
      const twins = recipe?.tasks.filter((task) => task.instructions === instructions) ?? [];
      const twin = twins.find((task) => task.name === name) ?? twins[0];
      if (!recipe || !twin) continue;
      for (const run of decided.filter(({ task }) => task === twin.name)) {
        const setUp = setUpRun(recipe, twin, run);
        found
          .get(name)
          ?.push({ ...setUp, turns: run.turns, cost: run.cost, pricing: pricingOf(twin, setUp) });
      }
    }
  }
  return found;
}

/** A run that a limit cut short does not tell how long it would go on under a higher one. */
function wouldGoOn({ turns, cost, settings }: EarlierRun, { maxTurns, maxCost }: Settings): boolean {
  return (
    (turns >= settings.maxTurns && maxTurns > settings.maxTurns) ||
    ((cost ?? 0) >= settings.maxCost && maxCost > settings.maxCost)
  );
}

/** What sets the price of a turn. */
function pricingOf(task: NamedTask, { settings, pins }: RunSetUp): string {
  const { size, effort, systemPrompt, recall, agents, judge, model, models } = settings;
  const budget = Budget.parse({ ...settings, pins });
  return JSON.stringify([
    startOf(task),
    budget,
    size,
    effort,
    systemPrompt,
    recall,
    agents,
    judge,
    models[model],
  ]);
}

function mean(values: number[]): number | undefined {
  return values.length > 0 ? values.reduce((sum, value) => sum + value) / values.length : undefined;
}

/** What the estimate of some runs rests on, from the best evidence to none. */
const BASES = {
  measured: 'what earlier runs of the same task, variant and settings cost',
  turns: 'a forecast, for as many turns as earlier runs of the task took',
  assumed: `a forecast, for an assumed ${TYPICAL.turns} turns, or the limit if that is lower`,
} as const;

/** A sweep's likely cost, and what that assumes. It needs neither a key nor an engine. */
export async function estimateSweep(home: Home, plan: SweepPlan): Promise<SweepEstimate> {
  const { recipe, variants, leftOut } = await workOut(home, plan);
  const { tasks, repeat, cap } = plan;
  const common = commonSettings(recipe);
  const size = { variants, leftOut, tasks: tasks.length, runs: tasks.length * variants.length * repeat };
  if (!chosenModel(common, common.models).price)
    return {
      ...size,
      cost: null,
      assumptions: [`${common.model} has no known price. Settings can give it one.`],
    };

  const earlier = await earlierRuns(home, tasks, common.model);
  const forecasts = new Map<string, number>();
  function estimateRun(task: NamedTask, variant: Variant): { basis: keyof typeof BASES; cost: number } {
    const name = formatVariant(variant);
    const setUp = setUpRun(recipe, task, variant);
    const { settings, pins } = setUp;
    const pricing = pricingOf(task, setUp);
    const runs = (earlier.get(task.name) ?? []).filter((run) => !wouldGoOn(run, settings));
    const alike = runs.filter((run) => run.turns <= settings.maxTurns && run.pricing === pricing);
    const measured = mean(alike.flatMap((run) => run.cost ?? []));
    if (measured !== undefined) return { basis: 'measured', cost: Math.min(measured, settings.maxCost) };
    const taken = mean(runs.map((run) => run.turns));
    const turns = Math.min(Math.ceil(taken ?? TYPICAL.turns), settings.maxTurns);
    const { instructions } = task;
    const length = Math.round((instructions.length + settings.systemPrompt.length) / LENGTH_STEP);
    const key = [name, turns, length, settings.recall].join();
    const cost = forecasts.get(key) ?? forecastCost({ settings, pins, instructions, turns });
    forecasts.set(key, cost);
    return { basis: taken === undefined ? 'assumed' : 'turns', cost: Math.min(cost, settings.maxCost) };
  }

  const parts = tasks.flatMap((task) => variants.map((variant) => estimateRun(task, variant)));
  const cost = repeat * parts.reduce((sum, part) => sum + part.cost, 0);
  const assumptions = Object.entries(BASES).flatMap(([basis, words]) => {
    const runs = repeat * parts.filter((part) => part.basis === basis).length;
    return runs > 0 ? `${plural(runs, 'run')}: ${words}.` : [];
  });
  if (forecasts.size > 0) {
    assumptions.push(
      `A forecast takes one screenshot and ${TYPICAL.outputTokens} tokens of output a turn, and no cache shared between runs. It leaves out attachments, judges, child agents and retries.`,
    );
  }
  if (cap === undefined) {
    const limits = tasks.flatMap((task) =>
      variants.map((each) => setUpRun(recipe, task, each).settings.maxCost),
    );
    const most = repeat * limits.reduce((sum, limit) => sum + limit);
    assumptions.push(`With no cap, the runs' own limits allow about ${formatDollars(most)} in all.`);
  } else if (cap < cost)
    assumptions.push(`The cap of ${formatDollars(cap)} is likely to stop the sweep early.`);
  return { ...size, cost, assumptions };
}
