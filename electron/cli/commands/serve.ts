import type { Command } from 'commander';
import { Service } from '../../service/service';
import { findHome } from '../../store/home';
import { loadSettings } from '../../store/settings';
import { startWebServer } from '../../web/server';
import { jsonOption, sourceArgument, wholeNumberOption } from '../options/common';
import { note, print, printJson } from '../output';
import { interruption } from '../signals';
import { longestOf, needsImport } from '../source';

interface Options {
  port?: number;
  json?: boolean;
}

/** Another agent's log joins the sessions, and gives way to the id of its longest conversation. */
async function importIfLog(source: string, interrupted: Promise<void>): Promise<string> {
  const home = findHome();
  if (!(await needsImport(source, home))) return source;
  const { models } = await loadSettings(home);
  const { importWithNotes } = await import('../importing');
  const { sessions } = await importWithNotes(source, home, interrupted);
  note(`Imported as ${sessions.join(', ')}.`);
  return (await longestOf(sessions, home, models)).id;
}

export async function serve(source: string | undefined, { port, json }: Options): Promise<void> {
  const interrupted = interruption();
  const session = source === undefined ? undefined : await importIfLog(source, interrupted);
  const service = await Service.create();
  if (session !== undefined) service.focus = await service.library.resolve(session);
  // The browser takes a moment to start, and its first call is for this list. That call reports any failure.
  service.listSessions().catch(() => {});
  const server = await startWebServer(service, { port });
  note('Open this address in a browser. It works until you press Ctrl+C, and only on this computer.');
  if (json) printJson({ url: server.url });
  else print(server.url);
  await interrupted;
  await server.close();
  await service.dispose();
}

export function addServe(program: Command): void {
  program
    .command('serve')
    .description('serve the app on loopback and print its address')
    .addArgument(sourceArgument('[source]'))
    .addOption(wholeNumberOption('--port <P>', 'the port (any free one unless given)', 0, 65_535))
    .addOption(jsonOption())
    .action(serve);
}
