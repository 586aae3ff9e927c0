import { constants } from 'node:fs';
import { access, mkdir, stat } from 'node:fs/promises';
import { dirname, extname, resolve } from 'node:path';
import type { Command } from 'commander';
import { ExportKind, type ExportProgress, type ExportReport } from '#shared/app/export';
import { InputError, messageOf } from '#shared/errors';
import { formatBytes, formatCount, plural } from '#shared/format';
import { Omission } from '#shared/log/left-out';
import { exportSession } from '../../export/export';
import { findHome } from '../../store/home';
import { jsonOption, sourceArgument } from '../options/common';
import { note, print, printJson } from '../output';
import { interruption } from '../signals';
import { readSource } from '../source';

const PROGRESS_EVERY_MS = 2000;

interface Options extends Record<Omission, boolean> {
  out: string;
  compare?: string;
  json?: boolean;
}

function kindOf(out: string): ExportKind {
  const kind = ExportKind.safeParse(extname(out).slice(1).toLowerCase()).data;
  if (kind) return kind;
  throw new InputError(
    `--out is ${JSON.stringify(out)}. End it in .html for a page that opens anywhere, or .zip to import again.`,
  );
}

async function prepare(file: string): Promise<void> {
  try {
    await mkdir(dirname(file), { recursive: true });
    await access(dirname(file), constants.W_OK);
  } catch (error) {
    throw new InputError(
      `Cannot write in ${dirname(file)} (${messageOf(error)}). Give --out another folder.`,
    );
  }
  if ((await stat(file).catch(() => undefined))?.isDirectory())
    throw new InputError(`${file} is a folder. Give --out the name of a file.`);
}

function progressNotes(): (progress: ExportProgress) => void {
  let notedAt = Date.now();
  return ({ done, total }) => {
    if (Date.now() - notedAt < PROGRESS_EVERY_MS) return;
    notedAt = Date.now();
    note(`Picture ${formatCount(done)} of ${formatCount(total)}`);
  };
}

function describe(
  { sessions, bytes, images, originalImageBytes }: ExportReport,
  leftOut: Omission[],
): string {
  const contents = [
    plural(sessions.length, 'session'),
    ...(images > 0 ? [`${plural(images, 'image')} (${formatBytes(originalImageBytes)} as recorded)`] : []),
    ...leftOut.map((omission) => `no ${omission}`),
  ];
  return `Wrote ${formatBytes(bytes)}: ${contents.join(', ')}.`;
}

async function runExport(source: string, options: Options): Promise<void> {
  const kind = kindOf(options.out);
  const file = resolve(options.out);
  const leftOut = Omission.options.filter((omission) => !options[omission]);
  const { folder } = await readSource(source);
  const other = options.compare === undefined ? undefined : await readSource(options.compare);
  await prepare(file);

  const stopper = new AbortController();
  void interruption().then(() => stopper.abort());
  const { signal } = stopper;
  const report = await exportSession(folder, file, {
    home: findHome(),
    kind,
    leaveOut: leftOut,
    compareWith: other?.folder,
    signal,
    onProgress: progressNotes(),
  }).catch((error: unknown) => {
    throw signal.aborted ? new Error('Stopped. Nothing was written.') : error;
  });

  for (const problem of report.problems) note(`warning: ${problem}`);
  note(describe(report, leftOut));
  if (other) note(`The page also holds ${report.sessions.at(-1)}, which Present compares it with.`);
  if (options.json) printJson({ file, kind, leftOut, ...report });
  else print(file);
}

export function addExport(program: Command): void {
  program
    .command('export')
    .description('write a session to one file: a page that opens offline, or a zip that imports again')
    .addArgument(sourceArgument())
    .requiredOption('--out <file>', 'where to write; .html or .zip chooses the kind')
    .option('--compare <source>', 'put a second run in the page, such as a fork, for Present to compare with')
    .option('--no-screenshots', 'leave out every picture, and keep the figures')
    .option(
      '--no-text',
      'leave out the task, messages, thinking, typed text and output, and keep the figures',
    )
    .addOption(jsonOption())
    .action(runExport);
}
