import { addAbortSignal } from 'node:stream';
import { DEFAULT_SETTINGS } from '#shared/app/settings';
import type { CheckResult, ImageReport, Requirements } from '#shared/desktop/image-check';
import { type Backend, CHECK_SESSION, StartError } from '../backend';
import { createDesktop, removeDesktop } from '../lifecycle';
import { type Caller, parting, withEngine } from '../waiting';
import { BUILD_FROM_OURS, type Check, checksFor, readResults } from './check-list';
import { checkCommand } from './check-script';
import { hasImage } from './image';

const TIMEOUT_MS = 60_000;
/** The engine ends an exec a moment before it knows that the desktop has stopped. */
const EXIT_NOTICE_MS = 2000;
const MAX_OUTPUT_CHARACTERS = 1_000_000;
const KEPT_LOG_CHARACTERS = 300;

export interface CheckLimits extends Caller {
  timeoutMs?: number;
}

/** The whole checklist of an image that cannot be asked anything. */
function onlyFailure(tag: string, message: string): CheckResult[] {
  return [{ tag, passed: false, message }];
}

/** Whatever arrived. Why the output ended does not matter here: what it lacks fails. */
async function outputOf(
  backend: Backend,
  id: string,
  command: string[],
  signal: AbortSignal,
): Promise<string> {
  let output = '';
  try {
    for await (const chunk of addAbortSignal(signal, await backend.exec(id, command, signal))) {
      output += chunk;
      if (output.length > MAX_OUTPUT_CHARACTERS) break;
    }
  } catch {}
  return output;
}

/** Undefined for a desktop that goes on running. */
async function describeExit(backend: Backend, id: string): Promise<string | undefined> {
  const exit = await withEngine(backend, 'check the image', () => backend.waitForExit(id, EXIT_NOTICE_MS));
  if (!exit) return undefined;
  const lastLine = exit.lastLine.slice(0, KEPT_LOG_CHARACTERS);
  const lastWords = lastLine && `, after printing ${JSON.stringify(lastLine)}`;
  return `The image's command exited at once with code ${exit.code}${lastWords}. It must start the desktop and keep running. ${BUILD_FROM_OURS} and keep its CMD.`;
}

/** Asks a running desktop every check, in one exec. */
export async function askDesktop(
  backend: Backend,
  id: string,
  checks: Check[],
  { signal, timeoutMs = TIMEOUT_MS }: CheckLimits = {},
): Promise<CheckResult[]> {
  const timeout = AbortSignal.timeout(timeoutMs);
  const end = AbortSignal.any(signal ? [signal, timeout] : [timeout]);
  const output = await outputOf(backend, id, checkCommand(checks), end);
  signal?.throwIfAborted();
  if (timeout.aborted) {
    const why = `time ran out after ${timeoutMs / 1000} s. Find what hangs in the first check that says this.`;
    return readResults(checks, output, why);
  }
  const results = readResults(checks, output, 'the output was cut short. Check the image again.');
  if (results.every(({ passed }) => passed)) return results;

  const lastWasReported = output.includes(`CHECK:${checks.at(-1)?.tag}:`);
  const exit = lastWasReported ? undefined : await describeExit(backend, id);
  if (exit) return onlyFailure('start', exit);
  if (output.includes('CHECK:')) return results;
  return onlyFailure(
    'shell',
    `The image has no working /bin/sh, so no check reported. ${BUILD_FROM_OURS}, or install a POSIX shell.`,
  );
}

async function askImage(
  backend: Backend,
  image: string,
  checks: Check[],
  limits: CheckLimits,
): Promise<CheckResult[]> {
  if (!(await hasImage(backend, image, limits))) {
    return onlyFailure(
      'image',
      `${backend.name} has no image named ${image}. Build or pull it, then try again.`,
    );
  }
  const options = { image, size: DEFAULT_SETTINGS.size, network: false, session: CHECK_SESSION };
  let id: string | undefined;
  try {
    id = await createDesktop(backend, options, limits);
    return await askDesktop(backend, id, checks, limits);
  } catch (error) {
    const cause = error instanceof Error && error.cause;
    if (!(cause instanceof StartError)) throw error;
    return onlyFailure(
      'start',
      `The image does not start: ${cause.reason}. ${BUILD_FROM_OURS} and keep its CMD.`,
    );
  } finally {
    if (id) await removeDesktop(backend, id, parting(limits));
  }
}

/** Starts the image as a session would, but with no network, checks it, and removes the desktop. */
export async function runCheck(
  backend: Backend,
  image: string,
  requires: Requirements,
  limits: CheckLimits = {},
): Promise<ImageReport> {
  const checks = await askImage(backend, image, checksFor(requires), limits);
  return { image, passed: checks.every(({ passed }) => passed), checks };
}
