import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '#shared/errors';
import { plural } from '#shared/format';
import { appPaths } from '../paths';
import { patiently } from '../patience';
import { findHome } from '../store/home';
import { loadSettings } from '../store/settings';
import { type DownloadLimits, hasDisplay, obtainElectron, sandboxRepair } from './electron-binary';
import { note } from './output';
import { SIGNALS } from './signals';

export type Launch = { opened: true; exitCode: number } | { opened: false; reason: string };

const LAST_WORDS_MS = 200;

/** In seconds. The window has a shorter limit of its own, so `opening` is for an Electron that hangs before it. */
type Limits = DownloadLimits & { opening: number };
const LIMITS: Limits = { firstByte: 6, nextByte: 60, opening: 60 };

/** What Electron says when it cannot start, and what to tell the user. */
const KNOWN_FAILURES: [pattern: RegExp, explain: (match: RegExpExecArray, binary: string) => string][] = [
  [
    /loading shared libraries: ([^:\s]+)/,
    ([, library]) => `Electron needs the system library ${library}. Install the package that provides it.`,
  ],
  [/Running as root/, () => "Electron's sandbox does not run as root. Start Afterimage as an ordinary user."],
  [
    /SUID sandbox|No usable sandbox/,
    (_match, binary) =>
      'This system does not let Electron set up its sandbox. For the window, run this once and start again:' +
      `\n\n  ${sandboxRepair(dirname(binary))}\n`,
  ],
  [
    /Missing X server|cannot open display|connect to Wayland/i,
    () => 'Electron cannot reach the display. Check DISPLAY or WAYLAND_DISPLAY.',
  ],
];

/** Opens the window, or serves the app to a browser where there can be none. */
export async function openApp(): Promise<void> {
  // Bad settings are easier to read about here than in a dialog.
  await loadSettings(findHome());
  const launch = await launchDesktop();
  if (launch.opened) {
    process.exitCode = launch.exitCode;
    return;
  }
  note(launch.reason);
  const { serve } = await import('./commands/serve');
  await serve(undefined, {});
}

/** Opens the Electron window and resolves when it closes, or says why there can be none. */
export async function launchDesktop(limits = LIMITS): Promise<Launch> {
  if (!hasDisplay()) {
    return { opened: false, reason: 'There is no display: neither DISPLAY nor WAYLAND_DISPLAY is set.' };
  }
  try {
    return await run(await obtainElectron(limits), limits.opening);
  } catch (error) {
    return { opened: false, reason: messageOf(error) };
  }
}

async function run(binary: string, seconds: number): Promise<Launch> {
  const electron = spawn(binary, [appPaths.root], {
    // Terminals inside editors set this, and it turns Electron into plain Node.
    env: { ...process.env, ELECTRON_RUN_AS_NODE: undefined },
    stdio: ['ignore', 'inherit', 'pipe', 'ipc'],
    // Out of reach of Ctrl-C, which could end it before it has removed its containers.
    detached: true,
  });
  let opened = false;
  let complaints = '';
  electron.once('message', () => {
    opened = true;
  });
  electron.stderr?.setEncoding('utf8').on('data', (text: string) => {
    if (opened) process.stderr.write(text);
    else complaints += text;
  });

  const exit = exitOf(electron);
  const isHung = await hangs(Promise.race([once(electron, 'message'), exit]), seconds);
  if (isHung) electron.kill('SIGKILL');
  const { code, interrupted } = await exit;
  // Its message and output can trail its exit, and its own children may hold the pipe open.
  if (!opened) await sleep(LAST_WORDS_MS);
  if ((opened && !isHung) || interrupted) return { opened: true, exitCode: code ?? 1 };
  electron.stderr?.destroy();
  const ending = isHung
    ? `Electron opened no window in ${plural(seconds, 'second')}.`
    : `Electron ended before its window opened (${electron.signalCode ?? `exit code ${code}`}).`;
  return { opened: false, reason: explainFailure(complaints, ending, binary) };
}

async function hangs(outcome: Promise<unknown>, seconds: number): Promise<boolean> {
  const timeout = new Error('Timed out');
  const onSlow = (isSlow: boolean): unknown => isSlow && note("Waiting for Electron's window…");
  const wait = patiently({ deadlineMs: seconds * 1000, timedOut: () => timeout, onSlow }, () => outcome);
  return (await wait.catch((error: unknown) => error)) === timeout;
}

/** Meanwhile a signal asks Electron to quit, by hanging up on it. A second one does no more. */
async function exitOf(electron: ChildProcess): Promise<{ code: number | null; interrupted: boolean }> {
  let interrupted = false;
  function hangUp(): void {
    interrupted = true;
    if (electron.connected) electron.disconnect();
  }
  for (const signal of SIGNALS) process.on(signal, hangUp);
  try {
    await once(electron, 'exit');
    return { code: electron.exitCode, interrupted };
  } catch (error) {
    throw new Error(`Electron could not be started (${messageOf(error)}). Install Afterimage again.`);
  } finally {
    for (const signal of SIGNALS) process.off(signal, hangUp);
  }
}

function explainFailure(complaints: string, ending: string, binary: string): string {
  for (const [pattern, explain] of KNOWN_FAILURES) {
    const match = pattern.exec(complaints);
    if (match) return explain(match, binary);
  }
  const lastLines = complaints.trim().split('\n').slice(-3).join('\n');
  return `${ending}\n${lastLines}`.trim();
}
