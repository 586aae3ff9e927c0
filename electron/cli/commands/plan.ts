import type { Command } from 'commander';
import { type Budget, formatKeep } from '#shared/budget';
import { describeOptions } from '#shared/budget-words';
import { totalInput } from '#shared/cost';
import { type Finding, findingOf } from '#shared/finding';
import type { Forecast } from '#shared/forecast';
import { formatCount, formatDollars, plural } from '#shared/format';
import { describeLimits, maxImages } from '#shared/limits';
import { familyOf, type Model, type ModelOverrides, modelOf } from '#shared/models';
import { planAgain, planSession } from '#shared/plan';
import { Preview, sessionCost } from '#shared/preview';
import { describeComputerTool } from '#shared/provider-words';
import { PROVIDERS, type Provider } from '#shared/providers';
import { complement, formatSelection, type Selection, spellOut } from '#shared/selection';
import { warningsFor } from '#shared/warnings';
import { clearedPrefix } from '#shared/weights';
import { addBudgetOptions, type BudgetFlags, budgetFrom, keepOption } from '../budget-flags';
import { jsonOption, sourceArgument } from '../options';
import { type Column, note, print, printJson, printTable } from '../output';
import { providerOption } from '../provider-flag';
import { readSource } from '../source';

interface Options extends BudgetFlags {
  provider?: Provider;
  model?: string;
  json?: boolean;
}

function elided({ sent, turn }: Forecast): Selection {
  return complement(sent, turn.extent.images);
}

function reportedInput({ turn }: Forecast): number {
  return turn.reply ? totalInput(turn.reply.usage) : 0;
}

function toJson(row: Forecast, model: Model): object {
  const { turn, budget, sent, bytes, inputTokens, imageTokens, usage, cost, reasoning } = row;
  return {
    turn: turn.number,
    sent: spellOut(sent),
    elided: spellOut(elided(row)),
    bytes,
    inputTokens,
    imageTokens,
    keep: budget.keep,
    predicted: usage,
    cost,
    reasoning,
    warnings: warningsFor(row, model).map(({ detail }) => detail),
    reported: reportedInput(row) > 0 ? turn.reply?.usage : undefined,
    evidence: row.foreign?.evidence,
    expectedCleared: clearedPrefix(row)?.results,
    cleared: row.basis === 'recorded' ? turn.reply?.cleared : undefined,
    failure: turn.failure,
  };
}

function figure(title: string, cell: (row: Forecast) => string): Column<Forecast> {
  return { title, align: 'right', cell };
}

function describeCleared(row: Forecast): string[] {
  const expected = clearedPrefix(row);
  const reported = row.basis === 'recorded' ? row.turn.reply?.cleared : undefined;
  if (reported)
    return [`The API cleared ${plural(reported.results, 'result')}, ${plural(reported.tokens, 'token')}`];
  return expected
    ? [`≈ ${plural(expected.results, 'result')} cleared, with ${plural(expected.images, 'image')}`]
    : [];
}

function columns(model: Model, asSent: boolean): Column<Forecast>[] {
  const reported = figure('Reported', (row) =>
    reportedInput(row) > 0 ? formatCount(reportedInput(row)) : '',
  );
  const price = figure('≈ Cost', ({ cost }) => formatDollars(cost ?? 0));
  const notes = (row: Forecast): string[] => [
    ...(row.turn.failure ? ['No reply'] : []),
    ...(row.foreign?.evidence === 'inferred' ? ['Inferred'] : []),
    ...describeCleared(row),
    ...warningsFor(row, model).map(({ label }) => label),
  ];
  return [
    figure('Turn', ({ turn }) => String(turn.number)),
    figure('N', ({ budget }) => formatKeep(budget.keep)),
    { title: 'Sent', cell: ({ sent }) => formatSelection(sent) || '-' },
    { title: 'Elided', cell: (row) => formatSelection(elided(row)) || '-' },
    figure('Bytes', ({ bytes }) => formatCount(bytes)),
    figure('≈ Tokens', ({ inputTokens }) => formatCount(inputTokens)),
    ...(asSent ? [reported] : []),
    figure(
      '≈ Cached',
      ({ usage, inputTokens }) => `${Math.round((100 * usage.cacheRead) / (inputTokens || 1))}%`,
    ),
    ...(model.price ? [price] : []),
    figure('Reasoning', ({ reasoning }) => (reasoning.dropped > 0 ? `${reasoning.dropped} dropped` : 'kept')),
    { title: '', cell: (row) => notes(row).join(', ') },
  ];
}

function chooseModel(recorded: Model, options: Options, overrides: ModelOverrides): Model {
  const { provider = recorded.provider } = options;
  const model = options.model ?? (provider === recorded.provider ? recorded.id : familyOf(recorded.id));
  return modelOf({ model, provider }, overrides);
}

function heading(budget: Budget | undefined, model: Model, recorded: Model): string {
  if (budget) return `What if N were ${formatKeep(budget.keep)}`;
  if (model.provider !== recorded.provider)
    return `What if these had gone to ${PROVIDERS[model.provider].name}`;
  return model.id !== recorded.id ? 'What if another model had got these requests' : 'As sent';
}

function sentencesOf({ headline, details, alerts, caveats }: Finding): string[] {
  return [headline, ...details, ...alerts, ...caveats];
}

async function plan(source: string, options: Options): Promise<void> {
  const { conversation, model: recorded, models, scripted, origin } = await readSource(source);
  const model = chooseModel(recorded, options, models);
  const isMoved = model.provider !== recorded.provider;
  const budget = budgetFrom(options, conversation.budget);
  const preview = new Preview(conversation, recorded);
  const asSent = !budget && !isMoved && model.id === recorded.id;
  // Usage was reported for the recorded model, so no other can depart from it.
  const imagine = (): Forecast[] =>
    preview.simulate(
      (isMoved && !budget ? planAgain(conversation, model) : planSession(conversation, model, budget)).map(
        (each) => ({ ...each, basis: 'planned' }),
      ),
      model,
    );
  const rows = asSent ? preview.asSent : imagine();
  const images = (rows[0]?.conversation ?? conversation).history.images.length;
  const cost = sessionCost(rows);
  if (!model.price)
    note(`warning: ${model.id} has no known price. Check its name, or add it to "models" in the settings.`);

  const estimateError = model.id === recorded.id ? preview.estimateError : undefined;
  const finding = origin && findingOf(preview);
  const { standsInFor } = conversation.next.envelope.setup;
  const { name, maxBodyBytes, maxImageBytes } = PROVIDERS[model.provider];
  if (options.json) {
    printJson({
      images,
      model: model.id,
      provider: model.provider,
      limits: { bodyBytes: maxBodyBytes, imageBytes: maxImageBytes, images: maxImages(model) },
      computerTool: model.computerTool,
      scripted,
      cost,
      estimateError,
      origin,
      standsInFor,
      finding,
      assumed:
        origin && conversation.history.images.flatMap(({ number, image }) => (image.absence ? number : [])),
      turns: rows.map((row) => toJson(row, model)),
    });
    return;
  }
  const totals = [
    plural(rows.length, 'turn'),
    plural(images, 'image'),
    standsInFor === undefined ? model.id : `as if sent to Claude (${model.id})`,
    ...(cost === null || (finding && asSent) ? [] : [`about ${formatDollars(cost)}`]),
  ];
  print(`${heading(budget, model, recorded)}: ${totals.join(', ')}.`);
  if (isMoved || model.provider !== 'anthropic') {
    print(`${name} takes ${describeLimits(model)}, and ${describeComputerTool(model)}.`);
    print("Costs are at Anthropic's list prices.");
  }
  for (const sentence of describeOptions(budget ?? conversation.budget)) print(sentence);
  if (estimateError !== undefined)
    print(`Token estimates are off by ${(100 * estimateError).toFixed(1)}% on average.`);
  if (scripted) print('The model was scripted, and its usage is simulated.');
  if (finding) print(['', ...sentencesOf(finding)].join('\n'));
  print('');
  printTable(columns(model, asSent), rows);
}

export function addPlan(program: Command): void {
  const command = program
    .command('plan')
    .description('show which images each turn sends and what it costs, without reading one')
    .addArgument(sourceArgument())
    .addOption(keepOption('what if N had been this? With no option: as sent'));
  addBudgetOptions(command)
    .option('--model <id>', 'count and price for this model instead')
    .addOption(providerOption("plan within this provider's limits instead"))
    .addOption(jsonOption())
    .action(plan);
}
