import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { proxyVariables } from '#shared/app/snippet';
import { messageOf } from '#shared/errors';
import type { ProxyOptions } from '../../proxy/proxy';
import { Library } from '../../service/stored/library';
import { hasCode } from '../../store/files';
import type { Home } from '../../store/home';
import type { Grouping } from '../../traffic/sorting/recorder';
import { note } from '../output';
import { SIGNALS } from '../signals';
import { importToScratch, needsImport } from '../source';
import type { Failure, Verdict } from './verdict';

/** The sessions to judge, and what went wrong in getting them. Its warnings have been shown. */
export interface Evidence extends Verdict {
  folders: string[];
  /** Whether the sessions outlast the check. */
  areKept: boolean;
}

export async function fromSource(source: string, home: Home, grouping: Grouping): Promise<Evidence> {
  const none = { folders: [], areKept: false, failures: [], warnings: [] };
  if (!(await needsImport(source, home))) {
    const library = new Library(home);
    return { ...none, folders: [library.folderOf(await library.resolve(source))], areKept: true };
  }
  // An agent that opened its log and sent nothing has failed. Its log is not unreadable.
  const entry = statSync(source, { throwIfNoEntry: false });
  if (entry?.isFile() && entry.size === 0) return none;
  const { sessions, scratch, problems } = await importToScratch(source, grouping);
  return { ...none, folders: sessions.map((id) => join(scratch.sessions, id)), warnings: problems };
}

/** The command's older variables are replaced too, so the proxy must go where they pointed. */
function adoptOlderVariables({ env } = process): void {
  if (env.ANTHROPIC_API_URL) env.ANTHROPIC_BASE_URL ||= env.ANTHROPIC_API_URL;
  if (env.OPENAI_API_BASE) env.OPENAI_BASE_URL ||= env.OPENAI_API_BASE;
}

function environmentFor(url: string): NodeJS.ProcessEnv {
  const { env } = process;
  const addresses = proxyVariables(url);
  const exempt = env.no_proxy || env.NO_PROXY;
  const direct = exempt === '*' ? exempt : [exempt, new URL(url).hostname].filter(Boolean).join(',');
  return {
    ...env,
    ...addresses,
    // LangChain reads this one first.
    ANTHROPIC_API_URL: addresses.ANTHROPIC_BASE_URL,
    OPENAI_API_BASE: addresses.OPENAI_BASE_URL,
    // A network's own proxy cannot reach ours.
    NO_PROXY: direct,
    no_proxy: direct,
  };
}

/** Runs it to its end, and passes signals on to it. Says why it failed, if it did. */
async function runCommand(
  [program = '', ...args]: string[],
  env: NodeJS.ProcessEnv,
  output: NodeJS.WriteStream,
): Promise<string | undefined> {
  let stoppedBy: NodeJS.Signals | undefined;
  const child = spawn(program, args, { env, stdio: ['inherit', output, 'inherit'] });
  const passOn = (signal: NodeJS.Signals): void => {
    stoppedBy = signal;
    child.kill(signal);
  };
  for (const signal of SIGNALS) process.on(signal, passOn);
  try {
    const [code, signal] = await once(child, 'exit');
    if (stoppedBy ?? signal) return `The command was stopped by ${stoppedBy ?? signal}.`;
    return code === 0 ? undefined : `The command failed with exit code ${code}.`;
  } catch (error) {
    return hasCode(error, 'ENOENT')
      ? `The command did not start: there is no program ${JSON.stringify(program)}. No shell reads it, so give each argument as a word of its own.`
      : `The command did not start: ${messageOf(error)}.`;
  } finally {
    for (const signal of SIGNALS) process.off(signal, passOn);
  }
}

/** `output` gets the command's standard output. */
export async function fromCommand(
  command: string[],
  options: ProxyOptions,
  output: NodeJS.WriteStream,
): Promise<Evidence> {
  const { startProxy } = await import('../../proxy/proxy');
  const folders: string[] = [];
  const failures: Failure[] = [];
  const warnings: string[] = [];
  adoptOlderVariables();
  const proxy = await startProxy({
    ...options,
    onSession(id) {
      folders.push(join(options.home.sessions, id));
      note(`Recording session ${id}`);
    },
    onLoss: (cause) => failures.push({ limit: 'recording', turn: null, cause }),
    onProblem(text) {
      warnings.push(text);
      note(`warning: ${text}`);
    },
  });
  const cause = await runCommand(command, environmentFor(proxy.url), output).finally(proxy.close);
  if (cause) failures.unshift({ limit: 'command', turn: null, cause });
  return { folders, areKept: true, failures, warnings };
}
