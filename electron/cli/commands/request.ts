import type { Command } from 'commander';
import type { Keep } from '#shared/budget';
import { jsonOption, keepOption, sourceArgument, wholeNumberOption } from '../options';
import { note } from '../output';
import { readSource } from '../source';

interface Options {
  turn?: number;
  keep?: Keep;
}

async function request(source: string, { turn, keep }: Options): Promise<void> {
  const recording = await readSource(source);
  const { body, warnings } = await recording.rebuild(
    recording.turn(turn),
    keep === undefined ? undefined : { ...recording.conversation.budget, keep },
  );
  for (const warning of warnings) note(`warning: ${warning}`);
  // A pipe gets the body to the byte, so that it can be measured or hashed.
  process.stdout.write(JSON.stringify(body) + (process.stdout.isTTY ? '\n' : ''));
}

export function addRequest(program: Command): void {
  program
    .command('request')
    .description("print a turn's request body, byte for byte")
    .addArgument(sourceArgument())
    .addOption(wholeNumberOption('--turn <T>', 'which turn, counting from 1 (the last unless given)'))
    .addOption(keepOption('what if N had been this? Without it: as sent'))
    .addOption(jsonOption())
    .action(request);
}
