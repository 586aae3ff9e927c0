import type { Command } from 'commander';
import type { Answer } from '#shared/app/contract';
import { formatSelection, spellOut } from '#shared/budget/selection';
import { InputError } from '#shared/errors';
import { formatDollars, oneLine, plural } from '#shared/format';
import { textOf } from '#shared/log/content';
import { formatKeep, type Keep } from '#shared/log/options';
import { imageCount } from '#shared/log/transcript';
import { costOf } from '#shared/models/cost';
import type { Model, ModelOverrides } from '#shared/models/models';
import { planAsSent, type TurnPlan } from '#shared/plan/plan';
import { describeCall } from '#shared/tools/calls';
import { type Edits, otherModel, parseEdits } from '#shared/variant/edits';
import { callsIn, likenessOf, SAMENESS } from '#shared/variant/likeness';
import { describePrice, planAt, priceCeiling, type Recorded, sendsBlanks } from '#shared/variant/price';
import {
  ASK_LIMITS,
  answersIn,
  askRepeatedly,
  countAsRecorded,
  describeTries,
  groupAnswers,
  type Try,
  whyTooManyTries,
} from '#shared/variant/repeats';
import { Keys } from '../../service/keys';
import { meansAnotherServer } from '../../service/model-server';
import { askOnce, claudeOf, requestToAsk } from '../../service/stored/resending';
import { findHome } from '../../store/home';
import {
  addBaseUrlOption,
  addEditOptions,
  type EditFlags,
  jsonOption,
  keepListOption,
  pinOption,
  sourceArgument,
  wholeNumberOption,
} from '../options/common';
import { EXIT, note, print, printJson } from '../output';
import { finalInterruption } from '../signals';
import { readSource } from '../source';

interface Options extends EditFlags {
  turn?: number;
  keep?: Keep[];
  pin?: number[];
  addMessage?: string;
  repeat?: number;
  dryRun?: boolean;
  json?: boolean;
}

interface Variant {
  plan: TurnPlan;
  /** For one request, in dollars. */
  ceiling: number | null;
  tries: Try[];
}

function plansFrom({ keep: keeps, pin: pins }: Options, record: Recorded): TurnPlan[] {
  const { turn, style, budget } = record;
  const unborn = pins?.find((pin) => pin > imageCount(turn));
  if (unborn)
    throw new InputError(
      `--pin names image ${unborn}, and turn ${turn.number} had ${plural(imageCount(turn), 'image')}. Pin one of those, or ask a later turn.`,
    );
  if (!keeps && !pins) return [record];
  if (!keeps && !style.isOurs)
    throw new InputError('Another agent has no N for --pin to count in. Give --keep too.');
  return (keeps ?? [budget.keep]).map((keep) => planAt({ keep, ...(pins && { pins }) }, record));
}

function nameOf({ basis, budget }: TurnPlan): string {
  return basis === 'planned' ? `N = ${formatKeep(budget.keep)}` : 'As sent';
}

function describeAnswer({ content }: Pick<Answer, 'content'>): string {
  return callsIn(content).map(describeCall).join('; ') || `no action: ${oneLine(textOf(content), 120)}`;
}

function describeTry(outcome: Try): string {
  if (outcome.state === 'answered') return describeAnswer(outcome.answer);
  return outcome.state === 'failed' ? `failed: ${outcome.problem}` : 'cancelled, and may still be billed';
}

function spentOn(variants: Variant[], { price }: Model): number | null {
  const answers = variants.flatMap(({ tries }) => answersIn(tries));
  return price && answers.reduce((sum, { usage }) => sum + costOf(usage, price), 0);
}

function printText(variants: Variant[], { turn: { reply } }: Recorded, model: Model): void {
  print(`Recorded: ${reply ? describeAnswer(reply) : 'no reply'}`);
  for (const { plan, tries } of variants) {
    const images = plan.sent.length > 0 ? `sent #${formatSelection(plan.sent)}` : 'no images';
    print(`\n${nameOf(plan)} (${images}): ${describeTries(tries, reply?.content)}`);
    for (const { answers } of groupAnswers(answersIn(tries), reply?.content))
      if (answers[0]) print(`  ${answers.length} × ${describeAnswer(answers[0])}`);
  }
  const spent = spentOn(variants, model);
  print(`\n${SAMENESS}`);
  if (spent !== null) print(`The answers cost ${formatDollars(spent)}, by their reported usage.`);
}

function toJson(variants: Variant[], { turn }: Recorded, model: Model): object {
  const recorded = turn.reply?.content;
  return {
    turn: turn.number,
    model: model.id,
    recorded: recorded ?? null,
    cost: spentOn(variants, model),
    variants: variants.map((variant) => {
      const { plan, ceiling, tries } = variant;
      const answers = answersIn(tries);
      const groups = groupAnswers(answers, recorded);
      return {
        keep: plan.basis === 'planned' || plan.style.isOurs ? plan.budget.keep : null,
        sent: spellOut(plan.sent),
        ceiling,
        cost: spentOn([variant], model),
        asRecorded: recorded ? countAsRecorded(groups) : null,
        answers: answers.map((answer) => ({
          ...answer,
          likeness: recorded ? likenessOf(answer.content, recorded) : null,
          group: groups.findIndex((group) => group.answers.includes(answer)) + 1,
        })),
        failures: tries.flatMap((each) => (each.state === 'failed' ? each.problem : [])),
        cancelled: tries.filter(({ state }) => state === 'cancelled').length,
      };
    }),
  };
}

function variantsFrom(options: Options, record: Recorded, edits: Edits, models: ModelOverrides): Variant[] {
  const plans = plansFrom(options, record);
  const excess = whyTooManyTries(plans.length, options.repeat ?? 1);
  if (excess) throw new InputError(excess);
  const blind = plans.find(sendsBlanks);
  if (blind)
    throw new InputError(
      `${nameOf(blind)} would send blank images: the log lacks their pixels. Give a --keep that leaves them out.`,
    );
  return plans.map((plan) => ({ plan, ceiling: priceCeiling(plan, record, edits, models), tries: [] }));
}

async function ask(source: string, options: Options): Promise<void> {
  const { repeat = 1 } = options;
  const edits = parseEdits({ ...options, message: options.addMessage });
  const stopper = new AbortController();
  const stored = await readSource(source, () => stopper.abort());
  const { conversation, models } = stored;
  const turn = stored.turn(options.turn);
  const recordedModel = claudeOf(turn, stored);
  const record = { ...planAsSent(conversation, turn, recordedModel), model: recordedModel };
  const model = otherModel(turn.envelope.setup, edits, models) ?? recordedModel;
  const variants = variantsFrom(options, record, edits, models);
  const price = describePrice(
    variants.map(({ ceiling }) => ceiling),
    repeat,
    model,
  );
  if (options.dryRun) return options.json ? printJson(toJson(variants, record, model)) : print(price);

  const keys = await Keys.load(findHome());
  await keys.check(model, meansAnotherServer(recordedModel, model) ? undefined : stored.folder);
  if (stored.scripted && model === recordedModel)
    note('warning: A script wrote this session. The live API may refuse its thinking.');
  note(price);
  void finalInterruption().then(() => stopper.abort());
  const { signal } = stopper;
  // A request that cannot be built ends the command before any other is paid for.
  const prepared = await Promise.all(
    variants.map(async ({ plan, tries }) => {
      const budget = plan.basis === 'planned' ? plan.budget : undefined;
      return { name: nameOf(plan), tries, request: await requestToAsk(stored, turn, { budget, edits }) };
    }),
  );
  for (const warning of new Set(prepared.flatMap(({ request }) => request.warnings)))
    note(`warning: ${warning}`);
  await Promise.all(
    prepared.map(async ({ name, tries, request }) => {
      for await (const outcome of askRepeatedly(() => askOnce(keys, request, signal), repeat, signal)) {
        tries.push(outcome);
        note(`${name}, ${tries.length} of ${repeat}: ${describeTry(outcome)}`);
      }
    }),
  );
  if (options.json) printJson(toJson(variants, record, model));
  else printText(variants, record, model);
  const isWhole = variants.every(({ tries }) => answersIn(tries).length === repeat);
  process.exitCode = isWhole ? EXIT.ok : EXIT.failed;
}

export function addAsk(program: Command): void {
  const command = addBaseUrlOption(program.command('ask'))
    .description('send a turn again, changed or not, and compare the answers; nothing is executed or logged')
    .addArgument(sourceArgument())
    .addOption(wholeNumberOption('--turn <T>', 'which turn, counting from 1 (the last unless given)'))
    .addOption(keepListOption(`one N, or up to ${ASK_LIMITS.variants}, such as 3,10 (as sent unless given)`))
    .addOption(pinOption());
  addEditOptions(command)
    .option('--add-message <text>', 'add a message at the end')
    .addOption(
      wholeNumberOption(
        '--repeat <R>',
        `ask R times at each N: at most ${ASK_LIMITS.repeat}, and ${ASK_LIMITS.requests} requests in all`,
        1,
        ASK_LIMITS.repeat,
      ),
    )
    .option('--dry-run', 'print the price, and send nothing')
    .addOption(jsonOption())
    .action(ask);
}
