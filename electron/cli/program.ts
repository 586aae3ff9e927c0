import { Command } from 'commander';
import { version } from '../../package.json';
import { addDoctor } from './commands/doctor';
import { addList } from './commands/list';
import { addPlan } from './commands/plan';
import { addRequest } from './commands/request';
import { addRun } from './commands/run';
import { addSandbox } from './commands/sandbox';
import { addServe, openApp } from './commands/serve';
import { addSteering } from './commands/steer';

export function createProgram(): Command {
  const program = new Command('afterimage')
    .description(
      'Run Claude computer-use sessions and see which screenshots each turn sends.\nWith no command, opens the app.',
    )
    .version(version)
    .showHelpAfterError('Add --help for usage.')
    .exitOverride();
  for (const add of [addRun, addSteering, addPlan, addRequest, addServe, addList, addSandbox, addDoctor])
    add(program);
  return program
    .helpCommand(true)
    .allowExcessArguments()
    .action(() =>
      program.args.length > 0 ? program.error(`error: unknown command '${program.args[0]}'`) : openApp(),
    );
}
