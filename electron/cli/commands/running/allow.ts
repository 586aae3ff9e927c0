import type { Command } from 'commander';
import { Service } from '../../../service/service';
import { jsonOption } from '../../options/common';
import { print, printJson } from '../../output';

async function allow(source: string, input: string, { json }: { json?: boolean }): Promise<void> {
  const { library, sessions } = await Service.create();
  const session = await library.resolve(source);
  const host = await sessions.allow(session, input);
  if (json) printJson({ session, allowed: host });
  else print(`${host} is allowed from now on.`);
}

export function addAllow(program: Command): void {
  program
    .command('allow')
    .description('let a session that was started with --allow reach one more host')
    .argument('<session>', 'its id or folder')
    .argument('<host>', 'such as example.com, *.example.com or 10.0.0.5:8080')
    .addOption(jsonOption())
    .action(allow);
}
