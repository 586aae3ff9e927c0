import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Command } from 'commander';
import { InputError } from '#shared/errors';
import { Preview } from '#shared/forecast/preview';
import { plural } from '#shared/format';
import type { ModelOverrides } from '#shared/models/models';
import { StoredSession } from '../../service/stored/stored-session';
import { findHome, type Home } from '../../store/home';
import { loadSettings } from '../../store/settings';
import { type Evidence, fromCommand, fromSource } from '../check/evidence';
import { judge } from '../check/limits';
import { addLimitOptions } from '../check/options';
import { type Failure, type Limits, type Run, requestsOf } from '../check/verdict';
import {
  type BudgetFlags,
  batchOption,
  jsonOption,
  keepOption,
  oneSessionOption,
  pinOption,
  proxyBudgetFrom,
  sourceArgument,
} from '../options/common';
import { EXIT, note, print, printJson } from '../output';

interface Options extends Limits, BudgetFlags {
  upstream?: string;
  oneSession?: boolean;
  json?: boolean;
}

const LIMITS = ['maxImages', 'maxBytes', 'minCached', 'maxCost'] as const;
const OF_PROXY = ['keep', 'batch', 'pin', 'upstream'] as const;
const NAME_LIMITS = '--max-images, --max-bytes, --min-cached or --max-cost';
const MOST_SHOWN = 20;

/** Commander gives the words on both sides of `--` as one list. */
function splitOperands(operands: string[]): { sources: string[]; command: string[] } {
  const at = process.argv.indexOf('--');
  const command = at < 0 ? [] : process.argv.slice(at + 1);
  return { sources: operands.slice(0, operands.length - command.length), command };
}

function gather(operands: string[], options: Options, home: Home): Promise<Evidence> {
  const { upstream, oneSession, json } = options;
  const { sources, command } = splitOperands(operands);
  const [source] = sources;
  if (sources.length + (command[0] ? 1 : 0) !== 1) {
    throw new InputError(
      'Give one log or session, or else a command after --, as in `afterimage check --max-images 3 -- node agent.js`.',
    );
  }
  const hasLimit = LIMITS.some((limit) => options[limit] !== undefined);
  if (source === undefined) {
    const proxy = { home, upstream, oneSession, budget: proxyBudgetFrom(options) };
    if (!hasLimit) note(`warning: With no ${NAME_LIMITS}, this checks only that the command is recorded.`);
    return fromCommand(command, proxy, json ? process.stderr : process.stdout);
  }
  if (!hasLimit) throw new InputError(`With no limit, any log would pass. Give ${NAME_LIMITS}.`);
  const stray = OF_PROXY.find((flag) => options[flag] !== undefined);
  if (stray) {
    throw new InputError(
      `--${stray} is for a command, and a log is judged as it was sent. \`afterimage plan\` shows a what-if.`,
    );
  }
  return fromSource(source, home, { oneSession });
}

/** The sessions, and the child agents of each. */
async function readRuns(
  { folders, areKept }: Evidence,
  overrides: ModelOverrides,
  warn: (text: string) => void,
): Promise<Run[]> {
  const runs: Run[] = [];
  const waiting = new Set(folders);
  for (const folder of waiting) {
    const { conversation, model, problems, scripted } = await StoredSession.read(folder, overrides);
    problems.forEach(warn);
    if (scripted) warn('The model was scripted, and its usage is simulated.');
    for (const child of conversation.run.children) {
      const path = join(dirname(folder), child);
      if (existsSync(path)) waiting.add(path);
      else warn(`Child agent ${child} is not judged, since its session is missing.`);
    }
    const session = areKept ? conversation.header?.id : undefined;
    runs.push({
      number: runs.length + 1,
      session,
      folder,
      preview: new Preview(conversation, model, { overrides }),
    });
  }
  return runs;
}

function nothingRecorded(): Failure {
  const cause =
    'No request to a model was recorded. An agent run by `check` must take its address from ANTHROPIC_BASE_URL, OPENAI_BASE_URL or GOOGLE_GEMINI_BASE_URL.';
  return { limit: 'recording', turn: null, cause };
}

function printFailures(failures: Failure[], isOneOfMany: boolean): void {
  for (const limit of new Set(failures.map((failure) => failure.limit))) {
    const all = failures.filter((failure) => failure.limit === limit);
    for (const { session, conversation, turn, cause } of all.slice(0, MOST_SHOWN)) {
      const where = isOneOfMany ? `${session ?? `conversation ${conversation}`}, ` : '';
      print(`${limit}: ${turn === null ? '' : `${where}turn ${turn}: `}${cause}`);
    }
    if (all.length > MOST_SHOWN) print(`${limit}: ${all.length - MOST_SHOWN} more, which --json lists.`);
  }
}

async function check(operands: string[], options: Options): Promise<void> {
  const home = findHome();
  const { models } = await loadSettings(home);
  const evidence = await gather(operands, options, home);
  const warnings = new Set(evidence.warnings);
  const warn = (text: string): void => {
    if (!warnings.has(text)) note(`warning: ${text}`);
    warnings.add(text);
  };
  const runs = await readRuns(evidence, models, warn);
  const requests = requestsOf(runs).length;
  const verdicts =
    requests > 0 ? await judge(runs, options) : [{ failures: [nothingRecorded()], warnings: [] }];
  verdicts.flatMap((verdict) => verdict.warnings).forEach(warn);
  const failures = [evidence, ...verdicts].flatMap((verdict) => verdict.failures);
  const passed = failures.length === 0;
  process.exitCode = passed ? EXIT.ok : EXIT.failed;

  const sessions = runs.flatMap(({ session }) => session ?? []);
  if (options.json) return printJson({ passed, requests, failures, warnings: [...warnings], sessions });
  printFailures(failures, runs.length > 1);
  const judged = `${plural(requests, 'request')} in ${plural(runs.length, 'conversation')}`;
  print(passed ? `Passed: ${judged}.` : `Failed: ${judged}, ${plural(failures.length, 'failure')}.`);
}

export function addCheck(program: Command): void {
  const command = program
    .command('check')
    .description('hold a log, or a command run behind the proxy, to limits')
    .usage('[options] <source> | [options] -- <command...>')
    .addArgument(sourceArgument('[source...]'));
  addLimitOptions(command)
    .addOption(oneSessionOption())
    .addOption(keepOption("have the proxy keep a command's requests within N"))
    .addOption(batchOption())
    .addOption(pinOption())
    .option('--upstream <URL>', "where a command's requests go, as for `proxy`")
    .addOption(jsonOption())
    .action(check);
}
