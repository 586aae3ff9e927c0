import { SCREEN_LIMITS, Settings } from '../app/settings';
import { formatSize } from '../geometry';
import { type Image, type ToolCall, textOf } from '../log/content';
import type { Conversation } from '../log/conversation';
import type { EventOf } from '../log/events';
import { INTERRUPTED } from '../log/fixed-texts';
import { describeOmissions } from '../log/left-out';
import type { Step } from '../log/transcript';
import { type ActionKind, isComputerCall, parseAction, traitsOf } from '../tools/calls';

export type { ActionKind };

/** What a replay of a session would do. */
export interface ReplayPlan {
  /** The steps to repeat, in order. */
  steps: Step[];
  /** How many of them end in a screenshot to compare with. */
  screenshots: number;
  /** Why there can be no replay. */
  refusal?: string;
}

const NAMED_CALLS = 3;

/** Undefined for a call that does not act on the desktop, such as one about child agents. */
export function kindOf(call: ToolCall): ActionKind | undefined {
  return traitsOf(call)?.kind;
}

export function shellCommand(call: ToolCall): string | undefined {
  const { command } = Object(call.input);
  return kindOf(call) === 'bash' && typeof command === 'string' ? command : undefined;
}

export function wasCutShort({ started, result }: Step): boolean {
  return started && (!result || (result.isError && textOf(result.parts) === INTERRUPTED));
}

/** The screenshot that a step ended with, if the log has its pixels. */
export function screenshotAfter({ result }: Step): Image | undefined {
  const image = result?.parts.findLast((part) => part.type === 'image');
  return image?.kind === 'screenshot' && !image.absence ? image : undefined;
}

/** Another agent's log does not say when a call began, so only a good result shows that it ran. */
function ranToItsEnd(step: Step, isOtherAgent: boolean): boolean {
  return isOtherAgent ? step.result?.isError === false : step.started && !wasCutShort(step);
}

function isOurs(call: ToolCall): boolean {
  return isComputerCall(call) ? parseAction(call).success : kindOf(call) !== undefined;
}

function nameOf({ name, input }: ToolCall): string {
  const { action } = Object(input);
  return JSON.stringify((typeof action === 'string' ? `${name} ${action}` : name).slice(0, 40));
}

function refuseCalls(steps: Step[]): string | undefined {
  const names = [...new Set(steps.flatMap(({ call }) => (isOurs(call) ? [] : nameOf(call))))];
  if (names.length === 0) return undefined;
  const more = names.length > NAMED_CALLS ? ` and ${names.length - NAMED_CALLS} more` : '';
  return `This agent made calls that Afterimage cannot run: ${names.slice(0, NAMED_CALLS).join(', ')}${more}. A replay needs Claude's computer, bash and text editor tools.`;
}

function refuseScreen(header: EventOf<'session'> | undefined): string | undefined {
  if (!header || Settings.shape.size.safeParse(header.sandbox.size).success) return undefined;
  const { min, max } = SCREEN_LIMITS;
  return `This session's screen is ${formatSize(header.sandbox.size)}, and a desktop can be from ${formatSize(min)} to ${formatSize(max)}.`;
}

export function planReplay(conversation: Conversation): ReplayPlan {
  const { header } = conversation;
  const isOtherAgent = header?.origin !== undefined;
  const ran = conversation.turns.flatMap(({ steps }) =>
    steps.filter((step) => ranToItsEnd(step, isOtherAgent)),
  );
  const steps = ran.filter(({ call }) => kindOf(call));
  const refusal =
    (header?.leftOut && `${describeOmissions(header.leftOut)}, this session cannot be replayed.`) ??
    (isOtherAgent ? refuseCalls(ran) : undefined) ??
    (steps.length === 0
      ? 'No action ran in this session, so there is nothing to replay.'
      : refuseScreen(header));
  return { steps, screenshots: steps.filter(screenshotAfter).length, refusal };
}
