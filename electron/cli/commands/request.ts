import type { Command } from 'commander';
import { InputError } from '#shared/errors';
import {
  addBudgetOptions,
  type BudgetFlags,
  budgetFrom,
  jsonOption,
  keepOption,
  pinOption,
  sourceArgument,
  wholeNumberOption,
} from '../options/common';
import { note } from '../output';
import { readSource } from '../source';

interface Options extends BudgetFlags {
  turn?: number;
  asked?: boolean;
}

async function request(source: string, options: Options): Promise<void> {
  const recording = await readSource(source);
  const budget = budgetFrom(options, recording.conversation.budget);
  if (options.asked && budget)
    throw new InputError(
      '--asked prints what the agent wrote, so it takes no what-if. Leave out one or the other.',
    );
  const turn = recording.turn(options.turn);
  const { body, warnings } = await (options.asked
    ? recording.asAsked(turn)
    : recording.rebuild(turn, budget));
  for (const warning of warnings) note(`warning: ${warning}`);
  // A pipe gets the body to the byte, so that it can be measured or hashed.
  process.stdout.write(JSON.stringify(body) + (process.stdout.isTTY ? '\n' : ''));
}

export function addRequest(program: Command): void {
  const command = program
    .command('request')
    .description("print a turn's request body, byte for byte")
    .addArgument(sourceArgument())
    .addOption(wholeNumberOption('--turn <T>', 'which turn, counting from 1 (the last unless given)'))
    .addOption(keepOption('what if N had been this? With no option: as sent'));
  addBudgetOptions(command)
    .addOption(pinOption())
    .option('--asked', "what another agent asked to send, before the proxy's budget")
    .addOption(jsonOption())
    .action(request);
}
