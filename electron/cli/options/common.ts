import { Argument, type Command, Option } from 'commander';
import { EngineKind, parseNamespace, type Settings } from '#shared/app/settings';
import { InputError } from '#shared/errors';
import { Budget, DEFAULT_BUDGET, type ProxyBudget, parseKeep, parsePins } from '#shared/log/options';
import { DEFAULT_RULES, Rules } from '#shared/log/rules';
import { parseBaseUrl } from '#shared/models/base-url';
import { Provider, parseProvider } from '#shared/models/providers';
import { parseKeeps } from '#shared/sweeps/variants';
import type { Edits } from '#shared/variant/edits';

/** In place of a path. */
export const STANDARD_INPUT = '-';

export function sourceArgument(syntax = '<source>'): Argument {
  return new Argument(
    syntax,
    `a session id ("list" shows them, with the samples), a session folder, a .zip export, or another agent's log`,
  );
}

export function jsonOption(): Option {
  return new Option('--json', 'print the result as one JSON value');
}

export function oneSessionOption(): Option {
  return new Option('--one-session', 'take all requests as one run, even if each is a fresh prompt');
}

export function monitorOption(): Option {
  return new Option('--monitor', 'serve the overview of running sessions, and print its address');
}

export function repeatableOption<Value>(
  flags: string,
  description: string,
  read: (input: string) => Value,
): Option {
  const option = new Option(flags, `${description}; can be repeated`);
  return option.argParser((input, earlier: Value[] = []) => [...earlier, read(input)]);
}

export function wholeNumberOption(
  flags: string,
  description: string,
  least = 1,
  most = Number.MAX_SAFE_INTEGER,
): Option {
  const option = new Option(flags, description);
  const range = most === Number.MAX_SAFE_INTEGER ? `${least} or more` : `from ${least} to ${most}`;
  return option.argParser((input) => {
    const number = /^\d+$/.test(input) ? Number(input) : Number.NaN;
    if (number >= least && number <= most) return number;
    throw new InputError(`${option.long} is ${JSON.stringify(input)}. Give a whole number, ${range}.`);
  });
}

export type BudgetFlags = Partial<Budget> & { pin?: number[] };

export function pinOption(description = 'keep those images however old they get, within N'): Option {
  return new Option('--pin <2,5|first|none>', description).argParser((input) => parsePins(input, '--pin'));
}

export function systemOption(description: string): Option {
  return new Option('--system <text>', description);
}

/** The changes that `ask` and `fork` can both make to a turn. Each has its own way to add a message. */
export type EditFlags = Omit<Edits, 'message'>;

export function addEditOptions(command: Command): Command {
  return command
    .option('--model <id>', 'use another model')
    .addOption(systemOption("add this to the turn's system prompt"))
    .addOption(new Option('--whole-system <text>', 'replace the system prompt').conflicts('system'))
    .option('--last-message <text>', "replace the user's last message");
}

export function batchOption(): Option {
  return wholeNumberOption('--batch <K>', 'elide K images at a time, which spares the cache; at most N');
}

export function keepOption(description: string): Option {
  return new Option('--keep <N|all>', description).argParser((input) => parseKeep(input, '--keep'));
}

/** Takes one N or several, and gives each once, in rising order. */
export function keepListOption(description: string): Option {
  return new Option('--keep <N|all>', description).argParser((input) => parseKeeps(input, '--keep'));
}

/** The options that a request of any session can be planned under. */
export function addBudgetOptions(command: Command): Command {
  return command
    .addOption(batchOption())
    .option('--diff', 'send what changed with each screenshot')
    .option('--no-diff', 'do not')
    .option('--server-clearing', 'upload every image, and have the API clear all but the last N tool results')
    .option('--no-server-clearing', 'do not');
}

export function addFormatOptions(command: Command): Command {
  return command
    .addOption(
      new Option('--format <name>', 'how screenshots are stored and sent').choices(
        Budget.shape.format.options,
      ),
    )
    .addOption(wholeNumberOption('--quality <Q>', "JPEG's quality", 1, 100));
}

/** `base` as the flags change it, or undefined if none was given. */
export function budgetFrom({ pin, ...others }: BudgetFlags, base: Budget): Budget | undefined {
  const flags = { pins: pin, ...others };
  const given = Budget.keyof().options.flatMap((name) =>
    flags[name] === undefined ? [] : [[name, flags[name]]],
  );
  if (given.length === 0) return undefined;
  const budget = Budget.parse({ ...base, ...Object.fromEntries(given) });
  if (budget.keep !== 'all' && (flags.batch ?? 1) > Math.max(1, budget.keep)) {
    throw new InputError(
      `--batch is ${flags.batch}, and N is ${budget.keep}. Give a batch of at most N, or raise --keep.`,
    );
  }
  return budget;
}

/** Undefined where the proxy is to pass requests unchanged. */
export function proxyBudgetFrom(flags: BudgetFlags): ProxyBudget | undefined {
  const { keep, batch, pin } = flags;
  if (keep === undefined && (batch || pin))
    throw new InputError(
      `${batch ? '--batch' : '--pin'} is part of a budget. Give --keep too, such as --keep 3.`,
    );
  return budgetFrom(flags, DEFAULT_BUDGET);
}

export function providerOption(description: string): Option {
  return new Option('--provider <name>', description)
    .choices(Provider.options)
    .argParser((input) => parseProvider(input, '--provider'));
}

export function addBaseUrlOption(command: Command): Command {
  return command
    .option(
      '--base-url <URL>',
      'send the requests, and the API key, to this gateway or local server',
      parseBaseUrl,
    )
    .hook('preAction', async () => {
      const { baseUrl } = command.opts<{ baseUrl?: string }>();
      if (baseUrl) (await import('../../service/model-server')).chooseServer(baseUrl);
    });
}

export type RuleFlags = Partial<Rules>;

export function amountOption(flags: string, description: string): Option {
  const option = new Option(flags, description);
  return option.argParser((input) => {
    if (/^\d*\.?\d+$/.test(input) && Number(input) > 0) return Number(input);
    throw new InputError(`${option.long} is ${JSON.stringify(input)}. Give a number above 0, such as 2.5.`);
  });
}

function condition(input: string): string {
  if (Rules.shape.judge.min(1).safeParse(input).success) return input;
  throw new InputError(
    '--judge is empty or over 10,000 characters. Say in a few words what must be true at the end.',
  );
}

const TASK_IS_DONE = 'The task that the user gave has been done in full.';

/** With no condition in the flags or already `standing`, `--judge-every` judges the task itself. */
export function conditionFrom({ judge, judgeEvery }: RuleFlags, standing: string): string {
  return judge ?? (standing || (judgeEvery ? TASK_IS_DONE : ''));
}

export function addRuleOptions(command: Command): Command {
  const { maxTurns, maxMinutes, maxCost } = DEFAULT_RULES;
  return command
    .addOption(wholeNumberOption('--max-turns <T>', `stop after this many turns (${maxTurns} unless set)`))
    .addOption(amountOption('--max-minutes <M>', `stop after this long (${maxMinutes} unless set)`))
    .addOption(amountOption('--max-cost <dollars>', `stop after spending this much (${maxCost} unless set)`))
    .option('--judge <text>', 'have a separate model call decide whether this is true at the end', condition)
    .addOption(
      wholeNumberOption(
        '--judge-every <T>',
        'judge every T turns, and finish on a pass; alone, it judges the task',
      ),
    );
}

export type EngineFlags = Partial<Pick<Settings, 'engine' | 'namespace'>>;

export function addEngineOptions(command: Command): Command {
  return command
    .addOption(
      new Option('--engine <kind>', 'where desktops run; kubernetes goes by KUBECONFIG').choices(
        EngineKind.options,
      ),
    )
    .addOption(
      new Option('--namespace <name>', "the namespace for pods (the context's unless set)")
        .argParser((input) => parseNamespace(input, '--namespace'))
        .implies({ engine: 'kubernetes' }),
    );
}
