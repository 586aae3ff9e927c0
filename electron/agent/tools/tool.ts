import type { z } from 'zod';
import type { Size } from '#shared/geometry';
import type { Image, ToolCall } from '#shared/log/content';
import type { ToolDeclaration } from '#shared/models/declarations';
import type { Model } from '#shared/models/models';
import type { ToolName } from '#shared/tools/calls';
import { RefusedError } from '../../sandbox/errors';
import type { Frame } from '../../sandbox/frame';
import type { Sandbox } from '../../sandbox/sandbox';
import type { Journal } from '../../store/journal';
import type { FittedImage } from '../attachments/image-file';

export interface ChildRequest {
  task: string;
  inheritContext: boolean;
  borrowDesktop: boolean;
}

/** A session's parent and children. Its words are for the model, and it refuses with `ToolError`. */
export interface Family {
  spawn(request: ChildRequest, signal: AbortSignal): Promise<string>;
  /** `to` is a child's id, or "parent". */
  message(to: string, text: string): Promise<void>;
  /** Until no child runs, a message arrives or the time is up. Returns how the children stand. */
  wait(seconds: number, signal: AbortSignal): Promise<string>;
  stopChildren(): Promise<void>;
}

export interface ToolContext {
  sandbox: Sandbox;
  model: Model;
  /** The size of screenshots as the model gets them, and so the space its coordinates are in. */
  view: Size;
  family?: Family;
  /** Where earlier images are. Absent while recall is off. */
  archive?: Journal;
  signal: AbortSignal;
}

export interface ToolOutput {
  text?: string;
  picture?: { kind: Image['kind']; frame: Frame };
  /** A picture from one of the desktop's files. */
  file?: FittedImage;
  /** A picture that is on disk already. */
  stored?: Image;
}

export interface Tool {
  name: ToolName;
  declare(model: Model, view: Size): ToolDeclaration;
  /** Throws `ToolError` for a failure that the model should hear about. */
  run(call: ToolCall, context: ToolContext): Promise<ToolOutput>;
}

/** Its message becomes an error result, so it says what the model can do instead. */
export class ToolError extends Error {}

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
