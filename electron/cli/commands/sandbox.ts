import type { Command } from 'commander';
import { findEngine } from '../../service/desktops';
import { buildDefaultImage } from '../../service/sandbox-image';
import { jsonOption } from '../options';
import { print, printJson } from '../output';
import { noteActivity } from '../progress';

async function build({ json }: { json?: boolean }): Promise<void> {
  const image = await buildDefaultImage(await findEngine(), noteActivity);
  if (json) printJson({ image });
  else print(image);
}

export function addSandbox(program: Command): void {
  const sandbox = program.command('sandbox').description("work with the desktop's Docker image");
  sandbox
    .command('build')
    .description('build the default image and print its name')
    .addOption(jsonOption())
    .action(build);
}
