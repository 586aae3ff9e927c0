import type { Command } from 'commander';
import { selectionOf } from '#shared/budget/selection';
import { unknownModels } from '#shared/findings/caveats';
import { type Finding, findingOf } from '#shared/findings/finding';
import { marginOf } from '#shared/findings/margin';
import { unknownsOf } from '#shared/findings/unknowns';
import { rankFixes } from '#shared/fixes/ranking';
import { finish } from '#shared/fixes/trials';
import type { Forecast } from '#shared/forecast/forecast';
import { Preview } from '#shared/forecast/preview';
import { describeSavings, savingsOf } from '#shared/forecast/savings';
import { formatDollars, plural } from '#shared/format';
import { type Budget, budgetFor, formatKeep } from '#shared/log/options';
import { describeLimits, hostOf, maxImages } from '#shared/models/limits';
import {
  chosenModel,
  describeComputerTool,
  familyOf,
  isReachable,
  type Model,
  type ModelOverrides,
  modelOf,
} from '#shared/models/models';
import { PROVIDERS, type Provider } from '#shared/models/providers';
import { describeIdlePins, describeOptions } from '#shared/plan/budget-words';
import { planAgain, planSession } from '#shared/plan/plan';
import { listingOf } from '../../traffic/price-list';
import {
  addBudgetOptions,
  type BudgetFlags,
  budgetFrom,
  jsonOption,
  keepOption,
  pinOption,
  providerOption,
  sourceArgument,
} from '../options/common';
import { jsonArray, note, print, printPieces, printTable } from '../output';
import { rankingLines } from '../plan/fixes';
import { columnsFor, describeSplit, listWriter, rowToJson, splitColumns } from '../plan/rows';
import { readSource } from '../source';

interface Options extends BudgetFlags {
  provider?: Provider;
  model?: string;
  json?: boolean;
  ranges?: boolean;
  tokens?: boolean;
}

const ADD_PRICE = 'Check its name, or add it to "models" in the settings.';
const CACHE_MARKS =
  'A cache mark asks the API to keep the prompt up to there, so that repeating it costs less.';

async function chooseModel(recorded: Model, options: Options, overrides: ModelOverrides): Promise<Model> {
  const { provider = recorded.provider } = options;
  if (provider === recorded.provider && (options.model ?? recorded.id) === recorded.id) return recorded;
  const model = options.model ?? (provider === recorded.provider ? recorded.id : familyOf(recorded.id));
  const chosen = chosenModel({ model, provider }, overrides);
  if (chosen.plainTools) return chosen;
  const listing = await listingOf(model, Date.now(), isReachable(recorded) ? 'anthropic' : 'other');
  return modelOf({ model, provider, listing }, overrides);
}

function heading(budget: Budget | undefined, model: Model, recorded: Model, asSent: boolean): string {
  if (budget) return `What if N were ${formatKeep(budget.keep)}`;
  if (model.provider !== recorded.provider)
    return `What if these had gone to ${PROVIDERS[model.provider].name}`;
  return asSent ? 'As sent' : 'What if another model had got these requests';
}

function sentencesOf({ headline, details, alerts, caveats }: Finding): string[] {
  return [headline, ...details, ...alerts, ...caveats];
}

/** The turns come last, one at a time: their lists of images grow with the square of a session's length. */
function* jsonPieces(totals: object, rows: Forecast[], toJson: (row: Forecast) => string): Generator<string> {
  yield `${JSON.stringify(totals).slice(0, -1)},"turns":`;
  yield* jsonArray(rows, toJson, '}\n');
}

function rowsOf(preview: Preview, budget: Budget | undefined): Forecast[] {
  return budget ? preview.whatIf(budget) : preview.asSent;
}

/** Usage was reported for the recorded model, so these rows are all what-ifs. */
function rowsOn(model: Model, preview: Preview, budget: Budget | undefined): Forecast[] {
  const { conversation } = preview;
  const isMoved = model.provider !== preview.model.provider;
  const plans =
    isMoved && !budget ? planAgain(conversation, model) : planSession(conversation, model, budget);
  return preview.simulateOn(
    model,
    plans.map((each) => ({ ...each, basis: 'planned' })),
  );
}

async function plan(source: string, options: Options): Promise<void> {
  const { conversation, model: recorded, models, scripted, origin } = await readSource(source);
  const model = await chooseModel(recorded, options, models);
  const isMoved = model.provider !== recorded.provider;
  const asked = budgetFrom(options, conversation.budget);
  const budget = asked && budgetFor(model, asked);
  const unknowns = unknownsOf({ model, conversation });
  const preview = new Preview(conversation, recorded, { overrides: models });
  const isSameModel =
    !isMoved && (!options.model || preview.asSent.every((row) => row.model.id === model.id));
  const asSent = isSameModel && !budget;
  const rows = isSameModel ? rowsOf(preview, budget) : rowsOn(model, preview, budget);
  const images = (rows[0]?.conversation ?? conversation).history.images.length;
  const cost = preview.total(rows);
  // A missing price is told once: among a plain server's unknowns where they are printed, and else here.
  const unpriced = isSameModel ? preview.unpriced : model.price ? [] : [model.id];
  const caveat = origin && isSameModel ? unknownModels(preview) : undefined;
  const isToldBelow = !options.json && !options.ranges && unknowns.some(({ name }) => name === 'price');
  if (unpriced.length > 0 && !isToldBelow)
    note(`warning: ${caveat ?? `${unpriced.join(', ')} has no known price.`} ${ADD_PRICE}`);

  const margin = isSameModel && preview.estimateError !== undefined ? marginOf(preview, scripted) : undefined;
  const finding = origin && findingOf(preview);
  const ranking = finding && finish(rankFixes(preview, finding));
  const savings = asSent ? savingsOf(preview) : undefined;
  const { calibration } = preview.conditions;
  const { standsInFor } = conversation.next.envelope.setup;
  const { name, maxBodyBytes, maxImageBytes } = hostOf(model);
  const idlePins = describeIdlePins(options.pin, conversation.history.images.length);
  if (idlePins) note(`warning: ${idlePins}`);
  if (options.json || options.ranges) {
    const assumed =
      origin && conversation.history.images.flatMap(({ number, image }) => (image.absence ? number : []));
    const totals = {
      images,
      model: model.id,
      provider: model.provider,
      limits: { bodyBytes: maxBodyBytes, imageBytes: maxImageBytes, images: maxImages(model) },
      computerTool: model.plainTools ? 'plain' : model.computerTool,
      unknown: model.plainTools && unknowns.map(({ name }) => name),
      scripted,
      cost,
      estimateError: margin?.share,
      origin,
      maker: model.maker,
      // Earlier releases named another maker's model only here.
      standsInFor: isReachable(recorded) ? standsInFor : recorded.id,
      finding: finding && { ...finding, ...ranking },
      savings,
      assumed: assumed && options.ranges ? selectionOf(assumed) : assumed,
    };
    const writeList = options.ranges ? JSON.stringify : listWriter(images);
    return printPieces(jsonPieces(totals, rows, (row) => rowToJson(row, calibration, writeList)));
  }
  const totals = [
    plural(rows.length, 'turn'),
    plural(images, 'image'),
    standsInFor === undefined
      ? [...new Set([...rows.map((row) => row.model.id), model.id])].join(' and ')
      : `as if sent to Claude (${model.id})`,
    ...(cost === null || (asSent ? finding : preview.unseenInput)
      ? []
      : [`${asSent && preview.isReported ? '' : 'about '}${formatDollars(cost)}`]),
  ];
  const { awaitsTask } = conversation.run;
  print(
    `${awaitsTask && asSent ? 'As planned' : heading(budget, model, recorded, asSent)}: ${totals.join(', ')}.`,
  );
  if (awaitsTask)
    print('This desktop has no task. Nothing was sent, and the figures are what it would cost.');
  else if (rows.some(({ turn }) => turn.request?.byHand))
    print('Calls by hand sent nothing, and are not in the total.');
  if (model.takesMarks && (isMoved || model.provider !== 'anthropic')) {
    print(`${name} takes ${describeLimits(model)}, and ${describeComputerTool(model)}.`);
    print("Costs are at Anthropic's list prices.");
  }
  for (const sentence of describeOptions(budget ?? conversation.budget, conversation.lateTask?.start.images))
    print(sentence);
  if (rows.length > 0) print(describeSplit(rows, calibration, asSent));
  if (savings) print(describeSavings(savings));
  if (margin) print(margin.sentence);
  for (const { name, sentence } of unknowns) print(name === 'price' ? `${sentence} ${ADD_PRICE}` : sentence);
  const { fork } = conversation.header ?? {};
  if (fork && fork.turn > 1)
    print(`The turns before turn ${fork.turn} are inherited from ${fork.session}, and are not in the total.`);
  if (scripted) print('The model was scripted, and its usage is simulated.');
  if (finding && ranking) {
    const fixes = rankingLines(ranking).filter((line) => !caveat || line !== ranking.verdict);
    const sentences = sentencesOf(finding).filter((sentence) => sentence !== caveat);
    const lines = [...(fixes.length > 0 ? ['', ...fixes] : []), '', ...sentences];
    print([...lines, ...(lines.some((line) => line.includes('cache mark')) ? [CACHE_MARKS] : [])].join('\n'));
  }
  print('');
  await printTable(options.tokens ? splitColumns(calibration) : columnsFor(rows, asSent, savings), rows);
}

export function addPlan(program: Command): void {
  const command = program
    .command('plan')
    .description('show which images each turn sends and what it costs, without reading one')
    .addArgument(sourceArgument())
    .addOption(keepOption('what if N had been this? With no option: as sent'));
  addBudgetOptions(command)
    .addOption(pinOption())
    .option('--model <id>', 'count and price for this model instead')
    .addOption(providerOption("plan within this provider's limits instead"))
    .option('--tokens', "show each turn's tokens by kind: system, tools, text, tool output and images")
    .addOption(jsonOption())
    .option('--ranges', 'print the JSON with each list of images as ranges, such as [[1,97]]')
    .action(plan);
}
