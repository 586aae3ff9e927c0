import { type ToolCall, text } from '#shared/log/content';
import { INTERRUPTED } from '#shared/log/fixed-texts';
import { isComputerCall, toolNameOf } from '#shared/tools/calls';
import type { Journal } from '../store/journal';
import { toParts } from './pictures';
import { DECLINED, SKIPPED_AFTER_FAILURE, SKIPPED_AFTER_STOP } from './prompts';
import { type Run, toolContext } from './run';
import { toolsFor } from './tools';
import { lastUnseenInput, takeScreenshot } from './tools/computer';
import { type ToolContext, ToolError, type ToolOutput } from './tools/tool';

function answerWithError(journal: Journal, call: ToolCall, message: string): void {
  journal.append({ type: 'result', call: call.id, parts: [text(message)], isError: true });
}

/** Throws `ToolError` for a failure that the model should hear about. */
export async function useTool(call: ToolCall, context: ToolContext): Promise<ToolOutput> {
  const tool = toolsFor({ agents: context.family !== undefined, recall: context.archive !== undefined }).find(
    ({ name }) => name === toolNameOf(call),
  );
  if (!tool)
    throw new ToolError(`There is no tool named "${call.name}". Use one of the tools that you were given.`);
  return tool.run(call, context);
}

/** Runs one call and logs its result, with a screenshot if `thenLook`. Returns whether it worked. */
export async function runCall(
  journal: Journal,
  call: ToolCall,
  context: ToolContext,
  thenLook: boolean,
): Promise<boolean> {
  journal.append({ type: 'action', call: call.id });
  try {
    const outputs = [await useTool(call, context)];
    if (thenLook) outputs.push(await takeScreenshot(context));
    const parts = (await Promise.all(outputs.map((output) => toParts(journal, output)))).flat();
    journal.append({ type: 'result', call: call.id, parts, isError: false });
    return true;
  } catch (error) {
    if (context.signal.aborted || !(error instanceof ToolError)) throw error;
    answerWithError(journal, call, error.message);
    return false;
  }
}

/** Runs the last reply's calls in order. After a computer action fails, the rest are skipped. */
export async function runCalls(run: Run): Promise<void> {
  const { journal, gate, allowance, signal } = run;
  const context = toolContext(run);
  const calls = journal.conversation.openSteps.map(({ call }) => call);
  // Saves the model a turn spent asking what its actions did.
  const lookAfter = lastUnseenInput(calls);
  let halted = false;
  for (const call of calls) {
    signal.throwIfAborted();
    if (halted) {
      answerWithError(journal, call, SKIPPED_AFTER_FAILURE);
      continue;
    }
    if (!(await allowance.excusing(gate.beforeAction(call, signal)))) {
      answerWithError(journal, call, DECLINED);
      halted = true;
      continue;
    }
    const worked = await runCall(journal, call, context, call === lookAfter);
    halted = !worked && isComputerCall(call);
  }
}

/** The API refuses a history with an unanswered call, which Stop or a crash would otherwise leave. */
export function answerOpenCalls(journal: Journal, skipped: string = SKIPPED_AFTER_STOP): void {
  for (const { call, started } of journal.conversation.openSteps) {
    answerWithError(journal, call, started ? INTERRUPTED : skipped);
  }
}
