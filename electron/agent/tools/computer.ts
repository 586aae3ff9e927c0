import { setTimeout as sleep } from 'node:timers/promises';
import type { Point, Rect } from '#shared/geometry';
import type { ToolCall } from '#shared/log/content';
import { declareComputer } from '#shared/models/declarations';
import { type Action, isComputerCall, parseAction } from '#shared/tools/calls';
import { cropFrame, resizeFrame } from '../../sandbox/frame';
import { type Activity, SETTLE_CAP_MS } from '../../sandbox/settle';
import { fitInside, mapPoint, pointOnScreen, regionOnScreen } from './coordinates';
import { reportingRefusals, type Tool, type ToolContext, type ToolOutput, validInput } from './tool';

type PictureOutput = ToolOutput & Required<Pick<ToolOutput, 'picture'>>;
type Input = Exclude<Action, { action: 'screenshot' | 'zoom' | 'cursor_position' | 'wait' }>;

/** In X's numbering of buttons, where a turn of the wheel is a click too. */
const CLICKS = {
  left_click: { button: 1, count: 1 },
  double_click: { button: 1, count: 2 },
  triple_click: { button: 1, count: 3 },
  middle_click: { button: 2, count: 1 },
  right_click: { button: 3, count: 1 },
} as const;
const WHEEL = { up: 4, down: 5, left: 6, right: 7 } as const;

const STILL: Record<Activity, string> = {
  painting: 'The screen was still changing',
  computing: 'A program was still busy',
  waiting: 'A program was still waiting for a server or a timer',
};

function caveat(unsettled: Activity | undefined): ToolOutput {
  if (!unsettled) return {};
  return { text: `${STILL[unsettled]} after ${SETTLE_CAP_MS / 1000} s, so this picture may not be final.` };
}

export async function takeScreenshot({ sandbox, view, signal }: ToolContext): Promise<PictureOutput> {
  const { frame, unsettled } = await sandbox.capture(signal);
  return { ...caveat(unsettled), picture: { kind: 'screenshot', frame: await resizeFrame(frame, view) } };
}

/** Crops the screen at its own size, so a zoom shows detail that a scaled screenshot lost. */
async function takeZoom(region: Rect, { sandbox, view, signal }: ToolContext): Promise<ToolOutput> {
  const box = regionOnScreen(region, view, sandbox.size);
  const { frame, unsettled } = await sandbox.capture(signal);
  const zoomed = await resizeFrame(cropFrame(frame, box), fitInside(box, view));
  return { ...caveat(unsettled), picture: { kind: 'zoom', frame: zoomed } };
}

function modifiersOf(action: { text?: string | null; key?: string | null }): string {
  return action.text || action.key || '';
}

const releasingSignals = new WeakSet<AbortSignal>();

/** A button pressed by one action stays down for the next, but not past Stop. */
function releaseOnStop({ sandbox, signal }: ToolContext): void {
  if (releasingSignals.has(signal)) return;
  releasingSignals.add(signal);
  const release = (): void => {
    // A sandbox that is gone has nothing down.
    sandbox.helper.call('button', { down: false }).catch(() => {});
  };
  signal.addEventListener('abort', release, { once: true });
}

function act(action: Input, context: ToolContext): Promise<unknown> {
  const { sandbox, view, signal } = context;
  const { helper } = sandbox;
  const place = (point: Point): Point => pointOnScreen(point, view, sandbox.size);
  const at = 'coordinate' in action && action.coordinate ? place(action.coordinate) : undefined;

  switch (action.action) {
    case 'left_click':
    case 'double_click':
    case 'triple_click':
    case 'middle_click':
    case 'right_click':
      return helper.call('click', { ...CLICKS[action.action], at, holding: modifiersOf(action) }, signal);
    case 'scroll': {
      const turns = { button: WHEEL[action.scroll_direction], count: action.scroll_amount };
      return helper.call('click', { ...turns, at, holding: modifiersOf(action) }, signal);
    }
    case 'left_click_drag': {
      const path = { start: place(action.start_coordinate), end: place(action.coordinate) };
      return helper.call('drag', { ...path, holding: modifiersOf(action) }, signal);
    }
    case 'mouse_move':
      return helper.call('move', { to: place(action.coordinate) }, signal);
    case 'left_mouse_down':
      releaseOnStop(context);
      return helper.call('button', { down: true, at }, signal);
    case 'left_mouse_up':
      return helper.call('button', { down: false, at }, signal);
    case 'type':
      return helper.call('type', { text: action.text }, signal);
    case 'key':
      return helper.call('press', { chord: action.text, repeat: action.repeat ?? 1 }, signal);
    case 'hold_key':
      return helper.call('press', { chord: action.text, seconds: action.duration }, signal);
  }
}

async function perform(action: Action, context: ToolContext): Promise<ToolOutput> {
  const { sandbox, view, signal } = context;
  switch (action.action) {
    case 'screenshot':
      return takeScreenshot(context);
    case 'zoom':
      return takeZoom(action.region, context);
    case 'cursor_position': {
      const { x, y } = mapPoint(await sandbox.helper.call('pointer', {}, signal), sandbox.size, view);
      return { text: `X=${x}, Y=${y}` };
    }
    case 'wait':
      await sleep(action.duration * 1000, undefined, { signal });
      return { text: 'OK' };
    default:
      await sandbox.interact(() => act(action, context), signal);
      return { text: 'OK' };
  }
}

/** The call that last changes the screen, unless a later one looks at the screen. */
export function lastUnseenInput(calls: ToolCall[]): ToolCall | undefined {
  const nameOf = (call: ToolCall | undefined): string | undefined => call && parseAction(call).data?.action;
  const last = calls.findLast((call) => isComputerCall(call) && nameOf(call) !== 'cursor_position');
  return nameOf(last) === 'screenshot' || nameOf(last) === 'zoom' ? undefined : last;
}

export const computer: Tool = {
  name: 'computer',
  declare: declareComputer,
  run: reportingRefusals((call, context) => perform(validInput(parseAction(call)), context)),
};
