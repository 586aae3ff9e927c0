import { constants, existsSync } from 'node:fs';
import { access, readFile, stat } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { messageOf } from '#shared/errors';
import { ifMissing } from '../../store/files';
import { loadSettings } from '../../store/settings';
import { hasDisplay, sandboxRepair } from '../electron-binary';
import type { Diagnosis, Subject } from './diagnosis';

/** Ubuntu sets this from 24.04 on, and Electron then needs its helper to run as root. */
const NAMESPACE_RESTRICTION = '/proc/sys/kernel/apparmor_restrict_unprivileged_userns';
const SET_USER_ID = 0o4000;

export async function checkData({ home }: Subject): Promise<Diagnosis> {
  await loadSettings(home);
  let existing = home.sessions;
  while (!existsSync(existing)) existing = dirname(existing);
  try {
    await access(`${existing}/`, constants.W_OK);
    return { status: 'ok', message: home.root };
  } catch (error) {
    throw new Error(
      `${home.root} cannot be written (${messageOf(error)}). Correct that, or point AFTERIMAGE_HOME at another folder.`,
    );
  }
}

/** Looks on disk only, because importing 'electron' starts a download. */
function electronFolder(): string | undefined {
  const { resolve } = createRequire(import.meta.url);
  const installed = (resolve.paths('electron') ?? []).map((modules) => join(modules, 'electron', 'dist'));
  const override = process.env.ELECTRON_OVERRIDE_DIST_PATH;
  return (override ? [override] : installed).find((folder) => existsSync(folder));
}

async function isSandboxDenied(folder: string): Promise<boolean> {
  if (Number(await readFile(NAMESPACE_RESTRICTION, 'utf8').catch(() => 0)) !== 1) return false;
  const helper = await stat(join(folder, 'chrome-sandbox')).catch(ifMissing);
  return helper !== undefined && !(helper.uid === 0 && helper.mode & SET_USER_ID);
}

export async function checkElectron(): Promise<Diagnosis> {
  const folder = electronFolder();
  if (folder && hasDisplay() && (await isSandboxDenied(folder))) {
    const message = `AppArmor restricts its sandbox. If no window opens, run: ${sandboxRepair(folder)}`;
    return { status: 'warning', message };
  }
  if (folder && hasDisplay()) return { status: 'ok', message: folder };
  const problem = folder
    ? 'There is no display.'
    : 'It is not downloaded yet: `afterimage` does that on its first start.';
  return { status: 'warning', message: `${problem} \`afterimage serve\` shows the app in a browser.` };
}
