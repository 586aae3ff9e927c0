import { addAbortSignal } from 'node:stream';
import { text } from 'node:stream/consumers';
import { messageOf } from '#shared/errors';
import type { Draft } from '#shared/log/events';
import { SandboxError } from './errors';
import { scriptCommand } from './programs';
import type { Sandbox } from './sandbox';

const TIMEOUT_SECONDS = 600;
const TIMED_OUT = '124';
/** How many times a page that is still loading is given the whole wait for the screen to settle. */
const LOADING_WAITS = 3;

/** Prints the status, then the end of the output. Through a file, so that a background job holds nothing up. */
const RUNNER = `cd; log=$(mktemp)
{ timeout -k 5 ${TIMEOUT_SECONDS} bash -ec "$1" </dev/null; } >"$log" 2>&1
echo $?; tail -c 500 "$log"; rm -f "$log"`;

interface Exit {
  passed: boolean;
  /** Such as "exited with status 1". */
  ending: string;
  output: string;
}

/** In a shell of its own, since the model's carries over its folder, variables and functions. */
async function runCommand(command: string, sandbox: Sandbox, signal: AbortSignal): Promise<Exit> {
  const stream = await sandbox.exec(['bash', '-c', RUNNER, 'bash', command]);
  const [status, ...lines] = (await text(addAbortSignal(signal, stream))).trimEnd().split('\n');
  if (!status) throw new SandboxError('The desktop stopped while a command of the task ran.');
  const ending = status === TIMED_OUT ? 'timed out' : `exited with status ${status}`;
  return { passed: status === '0', ending, output: lines.join('\n') };
}

/** Returns how the command failed, if it did. */
export async function runSetUp(
  command: string,
  sandbox: Sandbox,
  signal: AbortSignal,
): Promise<string | undefined> {
  await sandbox.untilStarted(signal);
  const { passed, ending, output } = await runCommand(command, sandbox, signal);
  sandbox.stir();
  return passed ? undefined : `${ending}${output ? `: ${output}` : '.'}`;
}

/** Returns once Firefox shows them, or else how that failed. */
export async function openPages(
  pages: string[],
  sandbox: Sandbox,
  signal: AbortSignal,
): Promise<string | undefined> {
  await sandbox.untilStarted(signal);
  const stream = await sandbox.exec(await scriptCommand('open_pages.py', pages));
  const answer = (await text(addAbortSignal(signal, stream))).trim();
  if (!answer) throw new Error('The desktop stopped while a page was opened.');
  if (answer !== 'done') return `could not be opened: ${answer}`;
  for (let waits = 0; waits < LOADING_WAITS; waits++) if (!(await sandbox.capture(signal)).unsettled) break;
  return undefined;
}

/** Whatever keeps the check from running is its result too. */
export async function runTaskCheck(
  command: string,
  sandbox: Sandbox | undefined,
  signal: AbortSignal,
): Promise<Draft<'checked'>> {
  try {
    if (!sandbox) throw new Error('The desktop stopped before the check could run.');
    const { passed, ending, output } = await runCommand(command, sandbox, signal);
    const verdict = { result: passed ? 'pass' : 'fail', reason: `The check ${ending}.` } as const;
    return { type: 'checked', command, verdict, output };
  } catch (error) {
    const reason = signal.aborted ? 'The sweep was stopped during the check.' : messageOf(error);
    return { type: 'checked', command, verdict: { result: 'error', reason }, output: '' };
  }
}
