import type { Command } from 'commander';
import { formatKeep, type Keep } from '#shared/budget';
import { totalInput } from '#shared/cost';
import { type Forecast, forecast } from '#shared/forecast';
import { formatCount, plural } from '#shared/format';
import { findModel, type Model } from '#shared/models';
import { planSession } from '#shared/plan';
import { complement, formatSelection, type Selection, spellOut } from '#shared/selection';
import { warningsFor } from '#shared/warnings';
import { jsonOption, keepOption, sourceArgument } from '../options';
import { type Column, print, printJson, printTable } from '../output';
import { readSource } from '../source';

interface Options {
  keep?: Keep;
  model?: string;
  json?: boolean;
}

function elided({ sent, turn }: Forecast): Selection {
  return complement(sent, turn.extent.images);
}

function toJson(model: Model, plan: Forecast): object {
  const { turn, budget, sent, bytes, inputTokens, imageTokens } = plan;
  return {
    turn: turn.number,
    sent: spellOut(sent),
    elided: spellOut(elided(plan)),
    bytes,
    inputTokens,
    imageTokens,
    keep: budget.keep,
    warnings: warningsFor(plan, model).map(({ detail }) => detail),
    reported: turn.reply?.usage,
    failure: turn.failure,
  };
}

function columns(model: Model, asSent: boolean): Column<Forecast>[] {
  const reported: Column<Forecast> = {
    title: 'Reported',
    align: 'right',
    cell: ({ turn }) => (turn.reply ? formatCount(totalInput(turn.reply.usage)) : ''),
  };
  const notes = (plan: Forecast): string[] => [
    ...(plan.turn.failure ? ['No reply'] : []),
    ...warningsFor(plan, model).map(({ label }) => label),
  ];
  return [
    { title: 'Turn', align: 'right', cell: ({ turn }) => String(turn.number) },
    { title: 'N', align: 'right', cell: ({ budget }) => formatKeep(budget.keep) },
    { title: 'Sent', cell: ({ sent }) => formatSelection(sent) || '-' },
    { title: 'Elided', cell: (plan) => formatSelection(elided(plan)) || '-' },
    { title: 'Bytes', align: 'right', cell: ({ bytes }) => formatCount(bytes) },
    { title: '≈ Tokens', align: 'right', cell: ({ inputTokens }) => formatCount(inputTokens) },
    ...(asSent ? [reported] : []),
    { title: '', cell: (plan) => notes(plan).join(', ') },
  ];
}

async function plan(source: string, { keep, model: asModel, json }: Options): Promise<void> {
  const { conversation, model: recorded, models, scripted } = await readSource(source);
  const model = asModel ? findModel(asModel, models) : recorded;
  const plans = forecast(
    planSession(conversation, model, keep === undefined ? undefined : { ...conversation.budget, keep }),
    model,
  );
  const images = conversation.history.images.length;
  if (json) {
    printJson({ images, model: model.id, scripted, turns: plans.map((each) => toJson(model, each)) });
    return;
  }
  const view = keep === undefined ? 'As sent' : `What if N were ${formatKeep(keep)}`;
  const caveat = scripted ? ' The model was scripted, and its usage is simulated.' : '';
  print(`${view}: ${plural(plans.length, 'turn')}, ${plural(images, 'image')}, ${model.id}.${caveat}\n`);
  printTable(columns(model, keep === undefined && !asModel), plans);
}

export function addPlan(program: Command): void {
  program
    .command('plan')
    .description('show which images each turn sends, without reading one')
    .addArgument(sourceArgument())
    .addOption(keepOption('what if N had been this? Without it: as sent'))
    .option('--model <id>', 'count and price for this model instead')
    .addOption(jsonOption())
    .action(plan);
}
