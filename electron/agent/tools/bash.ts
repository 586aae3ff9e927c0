import type { ToolCall } from '#shared/log/content';
import { declareBash } from '#shared/models/declarations';
import { BASH_TIMEOUT_SECONDS, BashInput } from '#shared/tools/inputs';
import type { Result } from '../../sandbox/helper';
import {
  reportingRefusals,
  type Tool,
  type ToolContext,
  ToolError,
  type ToolOutput,
  validInput,
} from './tool';

const NEW_SHELL =
  'The next command gets a new shell, with the folder and exported variables from before this one.';

function lines(...parts: string[]): string {
  return parts.filter(Boolean).join('\n');
}

function report({ output, ending, status }: Result<'run'>): string {
  const printed = output.trimEnd();
  switch (ending) {
    case 'finished':
      return lines(printed, status === 0 ? '' : `[exit status ${status}]`) || '[no output]';
    case 'exited':
      return lines(printed, `[The shell exited with status ${status}. ${NEW_SHELL}]`);
    case 'timeout':
      throw new ToolError(
        lines(
          printed,
          `[Ended after ${BASH_TIMEOUT_SECONDS} s. Run long jobs in the background, with their output in a file. ${NEW_SHELL}]`,
        ),
      );
  }
}

async function run(call: ToolCall, { sandbox, signal }: ToolContext): Promise<ToolOutput> {
  const { command, restart } = validInput(BashInput.safeParse(call.input));
  if (restart) await sandbox.helper.call('restart', {}, signal);
  if (!command) return { text: 'The shell was restarted.' };
  await sandbox.untilStarted(signal);
  sandbox.stir();
  return {
    text: report(await sandbox.helper.call('run', { command, seconds: BASH_TIMEOUT_SECONDS }, signal)),
  };
}

export const bash: Tool = {
  name: 'bash',
  declare: declareBash,
  run: reportingRefusals(run),
};
