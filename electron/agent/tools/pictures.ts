import type { Rect } from '#shared/geometry';
import { cropFrame, resizeFrame } from '../../sandbox/frame';
import { type Activity, SETTLE_CAP_MS } from '../../sandbox/settle';
import { fitInside, regionOnScreen } from './coordinates';
import type { ToolContext, ToolOutput } from './tool';

type PictureOutput = ToolOutput & Required<Pick<ToolOutput, 'picture'>>;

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
export async function takeZoom(region: Rect, { sandbox, view, signal }: ToolContext): Promise<ToolOutput> {
  const box = regionOnScreen(region, view, sandbox.size);
  const { frame, unsettled } = await sandbox.capture(signal);
  const zoomed = await resizeFrame(cropFrame(frame, box), fitInside(box, view));
  return { ...caveat(unsettled), picture: { kind: 'zoom', frame: zoomed } };
}
