import type { Command } from 'commander';
import { plural } from '#shared/format';
import { findHome } from '../../store/home';
import { importWithNotes } from '../importing';
import { jsonOption, oneSessionOption } from '../options/common';
import { note, print, printJson } from '../output';
import { interruption } from '../signals';

interface Options {
  oneSession?: boolean;
  json?: boolean;
}

async function runImport(path: string, { json, ...grouping }: Options): Promise<void> {
  const { sessions, format, problems } = await importWithNotes(path, findHome(), interruption(), grouping);
  const [session] = sessions;
  note(`Imported ${plural(sessions.length, 'session')} (${format}). Next: afterimage plan ${session}`);
  if (json) printJson({ session, sessions, format, problems });
  else for (const id of sessions) print(id);
}

export function addImport(program: Command): void {
  program
    .command('import')
    .description("add another agent's log to the sessions, and print their ids")
    .argument('<path>', 'a log file, a run folder, a .zip export, or - for standard input')
    .addOption(oneSessionOption())
    .addOption(jsonOption())
    .action(runImport);
}
