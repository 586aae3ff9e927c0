import { appendFileSync, existsSync } from 'node:fs';
import { readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { Settings } from '#shared/app/settings';
import { InputError, messageOf } from '#shared/errors';
import { SessionId } from '#shared/log/events';
import { Budget } from '#shared/log/options';
import { SweepId } from '#shared/sweeps/order';
import { SWEEP_FORMAT, Sweep, type SweepList, Trial } from '#shared/sweeps/sweep';
import { Task } from '#shared/sweeps/tasks';
import { claimFolder, ensureFolder, ifMissing, move, namesIn, replaceFile, writeAtomically } from './files';
import { type Home, OWNER_ONLY } from './home';
import { parseJson, readJsonFile } from './json';
import { type Lock, lockHolder, tryLock } from './lock';

const RESULTS = 'sweep.json';
const PLAN = 'plan.json';
const STARTS = 'starts.jsonl';
const FILES = 'files';
const STOP = 'stop';
const Newer = z.object({ format: z.number().gt(SWEEP_FORMAT) });

/** What a sweep's runs are made from. It is kept, so that neither a changed task file nor a new setting reaches them. */
const Recipe = z.object({
  tasks: z.array(z.object(Task.shape).required({ name: true })),
  /** The settings when the sweep began. A task's own limits, judge and system prompt win over them. */
  saved: Settings.partial(),
  /** What was chosen for this sweep, which wins over a task's own. */
  chosen: Settings.partial(),
  pins: Budget.shape.pins,
});
export type Recipe = z.infer<typeof Recipe>;

const Started = z.object({ ...Trial.shape, session: SessionId });
export type Started = z.infer<typeof Started>;

function folderOf(home: Home, id: string): string {
  const folder = join(home.sweeps, id);
  if (SweepId.safeParse(id).success && existsSync(join(folder, RESULTS))) return folder;
  throw new InputError(`There is no sweep named "${id}". \`afterimage sweep list\` shows the sweeps.`);
}

/** Makes a new sweep's folder. While its lock is held, windows show the sweep as running. */
export async function lockSweep(home: Home, { id }: Sweep): Promise<Lock | undefined> {
  const folder = join(home.sweeps, id);
  await ensureFolder(home.sweeps);
  if (!(await claimFolder(folder))) throw new Error(`${folder} holds another sweep. Start this one again.`);
  return tryLock(folder);
}

/** Takes up a sweep that nobody is running. */
export async function reopenSweep(home: Home, id: string): Promise<{ sweep: Sweep; lock: Lock }> {
  const folder = folderOf(home, id);
  const lock = await tryLock(folder);
  if (!lock) {
    const holder = await lockHolder(folder);
    throw new Error(`Process ${holder} is running this sweep. \`afterimage sweep stop ${id}\` stops it.`);
  }
  try {
    await rm(join(folder, STOP), { force: true });
    return { sweep: { ...(await readSweep(join(folder, RESULTS))), id }, lock };
  } catch (error) {
    await lock.release();
    throw error;
  }
}

/** Moves a folder of uploads into the sweep's own, where a resume finds them. Gives its new path. */
export async function keepUploads(home: Home, id: string, folder: string): Promise<string> {
  const kept = join(home.sweeps, id, FILES);
  await move(folder, kept);
  return kept;
}

export function saveRecipe(home: Home, id: string, recipe: Recipe): Promise<void> {
  return replaceFile(join(home.sweeps, id, PLAN), JSON.stringify(Recipe.parse(recipe)));
}

/** Undefined for a sweep of an earlier release. */
export function loadRecipe(home: Home, id: string): Promise<Recipe | undefined> {
  const path = join(home.sweeps, id, PLAN);
  return readJsonFile(path, Recipe).catch((error: unknown) => {
    throw new InputError(`${path} is damaged. Start a new sweep.\n${messageOf(error)}`);
  });
}

/** Synchronous, so that no session spends anything that a crash could hide. The newline ends a line that one tore. */
export function recordStart(home: Home, id: string, started: Started): void {
  appendFileSync(join(home.sweeps, id, STARTS), `\n${JSON.stringify(started)}`, { mode: OWNER_ONLY.file });
}

export async function readStarts(home: Home, id: string): Promise<Started[]> {
  const text = (await readFile(join(home.sweeps, id, STARTS), 'utf8').catch(ifMissing)) ?? '';
  return text.split('\n').flatMap((line) => Started.safeParse(parseJson(line)).data ?? []);
}

/** Reaches a sweep in any process. Tells whether it was running. */
export async function askToStop(home: Home, id: string): Promise<boolean> {
  const folder = folderOf(home, id);
  const isRunning = (await lockHolder(folder)) !== undefined;
  if (isRunning) await replaceFile(join(folder, STOP), '');
  return isRunning;
}

export function isAskedToStop(home: Home, id: string): boolean {
  return existsSync(join(home.sweeps, id, STOP));
}

export function saveSweep(home: Home, sweep: Sweep): Promise<void> {
  return writeAtomically(join(home.sweeps, sweep.id, RESULTS), `${JSON.stringify(sweep, null, 2)}\n`);
}

async function readSweep(path: string): Promise<Sweep> {
  const json = parseJson(await readFile(path, 'utf8'));
  const sweep = Sweep.safeParse(json).data;
  if (sweep) return sweep;
  throw new Error(
    Newer.safeParse(json).success
      ? `${path} is in a newer format. Update Afterimage to see it.`
      : `${path} is damaged. Delete its folder to dismiss this.`,
  );
}

export async function listSweeps(home: Home): Promise<SweepList> {
  const list: SweepList = { sweeps: [], problems: [] };
  for (const id of await namesIn(home.sweeps)) {
    const folder = join(home.sweeps, id);
    if (!existsSync(join(folder, RESULTS))) continue;
    try {
      // Asked first: a sweep saves its last result before it lets go.
      const running = (await lockHolder(folder)) !== undefined;
      list.sweeps.push({ ...(await readSweep(join(folder, RESULTS))), id, running });
    } catch (error) {
      list.problems.push(messageOf(error));
    }
  }
  list.sweeps.sort((a, b) => b.createdAt - a.createdAt);
  return list;
}
