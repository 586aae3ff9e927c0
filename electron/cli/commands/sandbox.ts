import type { Command } from 'commander';
import { describeReport } from '#shared/desktop/image-check';
import { packageSet } from '#shared/desktop/packages';
import { findEngine } from '../../service/engine/desktops';
import { buildDefaultImage, checkImage, imageFor } from '../../service/engine/sandbox-image';
import { findHome } from '../../store/home';
import { loadSettings } from '../../store/settings';
import { addEngineOptions, type EngineFlags, jsonOption } from '../options/common';
import { addRequirementOptions, type RequirementFlags, withFlags } from '../options/requirements';
import { packageOption } from '../options/start';
import { EXIT, print, printJson } from '../output';
import { checklist, noteActivity } from '../progress';
import { interruption } from '../signals';

interface Flags {
  package?: string[];
  json?: boolean;
}

async function build({ package: named = [], json }: Flags): Promise<void> {
  const home = findHome();
  const packages = packageSet([...(await loadSettings(home)).packages, ...named]);
  const backend = await findEngine(home, { engine: 'docker' });
  await buildDefaultImage(backend, noteActivity);
  const image = await imageFor(backend, { packages }, { onActivity: noteActivity });
  if (json) printJson({ image });
  else print(image);
}

async function check(
  image: string | undefined,
  flags: RequirementFlags & EngineFlags & Flags,
): Promise<void> {
  const settings = await loadSettings(findHome(), { image });
  const requires = withFlags(settings.requires, flags);
  // Ctrl+C must not leave the check's container behind.
  const stop = new AbortController();
  void interruption().then(() => stop.abort(new Error('The check was stopped.')));
  const { engine, namespace } = flags;
  const recipe = {
    engine,
    namespace,
    image: settings.image,
    packages: [...settings.packages, ...(flags.package ?? [])],
  };
  const report = await checkImage(findHome(), recipe, requires, noteActivity, stop.signal);
  if (flags.json) printJson(report);
  else print([...checklist(report), describeReport(report)].join('\n'));
  process.exitCode = report.passed ? EXIT.ok : EXIT.failed;
}

export function addSandbox(program: Command): void {
  const sandbox = program.command('sandbox').description("work with the desktop's Docker image");
  sandbox
    .command('build')
    .description('build the default image, with any extra packages, and print its name')
    .addOption(packageOption())
    .addOption(jsonOption())
    .action(build);
  addEngineOptions(addRequirementOptions(sandbox.command('check')))
    .description('check that an image has what a session needs')
    .argument('[image]', 'a Docker image (the one in the settings, or else ours)')
    .addOption(packageOption())
    .addOption(jsonOption())
    .action(check);
}
