import { Command } from 'commander';
import { version } from '../../package.json';

export type AddCommand = (program: Command) => void;

/** In the order of `--help`. */
const COMMANDS: Record<string, () => Promise<AddCommand>> = {
  run: async () => (await import('./commands/running/run')).addRun,
  desktop: async () => (await import('./commands/running/desktop')).addDesktop,
  resume: async () => (await import('./commands/running/steer')).addResume,
  send: async () => (await import('./commands/running/steer')).addSend,
  allow: async () => (await import('./commands/running/allow')).addAllow,
  sweep: async () => (await import('./commands/running/sweep')).addSweep,
  save: async () => (await import('./commands/running/save')).addSave,
  profile: async () => (await import('./commands/running/save')).addProfile,
  plan: async () => (await import('./commands/plan')).addPlan,
  request: async () => (await import('./commands/request')).addRequest,
  ask: async () => (await import('./commands/ask')).addAsk,
  find: async () => (await import('./commands/find')).addFind,
  compare: async () => (await import('./commands/compare')).addCompare,
  import: async () => (await import('./commands/import')).addImport,
  proxy: async () => (await import('./commands/proxy')).addProxy,
  check: async () => (await import('./commands/check')).addCheck,
  export: async () => (await import('./commands/export')).addExport,
  replay: async () => (await import('./commands/running/replay')).addReplay,
  fork: async () => (await import('./commands/running/fork')).addFork,
  serve: async () => (await import('./commands/serve')).addServe,
  list: async () => (await import('./commands/list')).addList,
  sandbox: async () => (await import('./commands/sandbox')).addSandbox,
  doctor: async () => (await import('./commands/doctor')).addDoctor,
};

/** Loads only what a command line with this first argument can reach. Help and mistakes reach everything. */
export async function loadCommands(first: string | undefined): Promise<AddCommand[]> {
  if (first === undefined || first === '--version' || first === '-V') return [];
  const named = Object.entries(COMMANDS).find(([name]) => name === first)?.[1];
  return Promise.all((named ? [named] : Object.values(COMMANDS)).map((load) => load()));
}

export function programWith(commands: AddCommand[]): Command {
  const program = new Command('afterimage')
    .description(
      'Run Claude computer-use sessions and see which screenshots each turn sends.\nWith no command, opens the app.',
    )
    .version(version)
    .showHelpAfterError('Add --help for usage.')
    .exitOverride();
  for (const add of commands) add(program);
  return program
    .helpCommand(true)
    .allowExcessArguments()
    .action(async () => {
      if (program.args.length > 0) program.error(`error: unknown command '${program.args[0]}'`);
      await (await import('./launch')).openApp();
    });
}
