import { homedir } from 'node:os';
import { type Command, Option } from 'commander';
import { describeSizeLimits, describeSkipped, SAVE_LIMITS, type SavedFolder } from '#shared/desktop/things';
import { InputError, messageOf } from '#shared/errors';
import { formatBytes, plural } from '#shared/format';
import { NoSuchPath } from '../../../sandbox/archives';
import { Service } from '../../../service/service';
import { prepareFolder, saveProfile, saveToFolder } from '../../../service/things/saving';
import { findHome } from '../../../store/home';
import { ProfileStore } from '../../../store/profiles';
import type { Saving } from '../../follow';
import { jsonOption, repeatableOption } from '../../options/common';
import { note, print, printJson } from '../../output';

interface Flags {
  json?: boolean;
}

export interface SaveFlags {
  save?: string[];
  saveTo?: string;
}

/** The user's shell has put their own home folder in place of "~". */
function onDesktop(path: string): string {
  const home = homedir();
  return `${path}/`.startsWith(`${home}/`) ? `~${path.slice(home.length)}` : path;
}

async function save(
  service: Service,
  session: string,
  path: string,
  folder: string,
): Promise<SavedFolder & { path: string }> {
  const saved = await saveToFolder(service, session, onDesktop(path), folder);
  note(`Saved ${plural(saved.files, 'file')} (${formatBytes(saved.bytes)}) as ${saved.path}`);
  if (saved.skipped.length > 0) note(`warning: ${describeSkipped(saved.skipped)}`);
  return saved;
}

export function addSaveOptions(command: Command): Command {
  return command
    .addOption(
      repeatableOption(
        '--save <path>',
        'at the end, save this folder or file of the desktop',
        String,
      ).conflicts('tasks'),
    )
    .addOption(
      new Option('--save-to <folder>', 'where --save puts it (the current folder unless set)').conflicts(
        'tasks',
      ),
    );
}

/** Checks the folder now, and gives what saves into it at the end of the run. */
export async function planSaving(
  service: Service,
  { save: paths, saveTo }: SaveFlags,
): Promise<((session: string) => Promise<Saving>) | undefined> {
  // Or the desktop would go at the end, with the files that the user meant to keep.
  if (!paths && saveTo !== undefined)
    throw new InputError('--save-to says where to save, but not what. Add --save PATH, such as --save "~".');
  if (!paths) return undefined;
  const folder = saveTo ?? '.';
  await prepareFolder(folder);
  return async (session) => {
    const saving: Saving = { saved: [], failed: false, leftBehind: false };
    for (const path of paths) {
      try {
        saving.saved.push((await save(service, session, path, folder)).path);
      } catch (error) {
        note(`error: ${messageOf(error)}`);
        saving.failed = true;
        saving.leftBehind ||= !(error instanceof NoSuchPath);
      }
    }
    return saving;
  };
}

export function addSave(program: Command): void {
  program
    .command('save')
    .description(`save a folder or a file from a session's desktop, up to ${describeSizeLimits(SAVE_LIMITS)}`)
    .argument('<session>', 'a session whose desktop still exists')
    .argument('<path>', 'on the desktop: a full path, or one from its home folder')
    .option('--out <folder>', 'the folder to put it in; nothing there is written over', '.')
    .addOption(jsonOption())
    .action(async (session: string, path: string, { out, json }: Flags & { out: string }) => {
      await prepareFolder(out);
      const saved = await save(await Service.create(), session, path, out);
      if (json) printJson(saved);
      else print(saved.path);
    });
}

async function listProfiles({ json }: Flags): Promise<void> {
  const profiles = await new ProfileStore(findHome()).list();
  if (json) return printJson(profiles);
  if (profiles.length === 0)
    note('There are no profiles. Save one with: afterimage profile save SESSION NAME');
  const width = Math.max(...profiles.map(({ name }) => name.length));
  for (const { name, bytes, savedAt } of profiles)
    print(`${name.padEnd(width)}  ${new Date(savedAt).toISOString().slice(0, 10)}  ${formatBytes(bytes)}`);
}

export function addProfile(program: Command): void {
  const profile = program
    .command('profile')
    .description('work with saved home folders, which sessions start from');
  profile
    .command('save')
    .description("save a desktop's home folder, with its Firefox logins")
    .argument('<session>', 'a session whose desktop still exists')
    .argument('<name>', 'what --profile will call it')
    .option('--replace', 'replace a profile of that name')
    .addOption(jsonOption())
    .action(
      async (session: string, name: string, { replace = false, json }: Flags & { replace?: boolean }) => {
        note('Saving. If Firefox is open, this waits up to 16 s for it to write its logins.');
        const saved = await saveProfile(await Service.create(), session, name, replace);
        if (json) printJson(saved);
        else print(`Saved the profile "${saved.name}" (${formatBytes(saved.bytes)}).`);
      },
    );
  profile
    .command('list')
    .description('list the profiles, newest first')
    .addOption(jsonOption())
    .action(listProfiles);
  profile
    .command('delete')
    .description('delete a profile for good')
    .argument('<name>', 'the profile')
    .action((name: string) => new ProfileStore(findHome()).delete(name));
}
