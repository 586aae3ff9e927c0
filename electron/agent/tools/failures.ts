import type { z } from 'zod';
import { RefusedError } from '../../sandbox/errors';
import { type Tool, ToolError } from './tool';

/** The parsed input of a call, or an error result that names each wrong field. */
export function validInput<T>(parsed: z.ZodSafeParseResult<T>): T {
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.map(({ path, message }) => `${path.join('.') || 'input'}: ${message}`);
  throw new ToolError(`${problems.join('; ')}. Correct the input and call again.`);
}

/** What the sandbox declines is for the model to hear. Any other trouble ends the run. */
export function reportingRefusals(run: Tool['run']): Tool['run'] {
  return async (call, context) => {
    try {
      return await run(call, context);
    } catch (error) {
      throw error instanceof RefusedError ? new ToolError(error.message) : error;
    }
  };
}
