import { Command } from 'commander';
import { version } from '../../package.json';
import { addDoctor } from './commands/doctor';
import { addExport } from './commands/export';
import { addImport } from './commands/import';
import { addList } from './commands/list';
import { addPlan } from './commands/plan';
import { addProxy } from './commands/proxy';
import { addReplay } from './commands/replay';
import { addRequest } from './commands/request';
import { addRun } from './commands/run';
import { addSandbox } from './commands/sandbox';
import { addServe, openApp } from './commands/serve';
import { addSteering } from './commands/steer';

const COMMANDS = [
  addRun,
  addSteering,
  addPlan,
  addRequest,
  addImport,
  addProxy,
  addExport,
  addReplay,
  addServe,
  addList,
  addSandbox,
  addDoctor,
];

export function createProgram(): Command {
  const program = new Command('afterimage')
    .description(
      'Run Claude computer-use sessions and see which screenshots each turn sends.\nWith no command, opens the app.',
    )
    .version(version)
    .showHelpAfterError('Add --help for usage.')
    .exitOverride();
  for (const add of COMMANDS) add(program);
  return program
    .helpCommand(true)
    .allowExcessArguments()
    .action(() =>
      program.args.length > 0 ? program.error(`error: unknown command '${program.args[0]}'`) : openApp(),
    );
}
