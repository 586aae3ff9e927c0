import { writeFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { app, type BrowserWindow, type Rectangle, screen } from 'electron';
import { z } from 'zod';
import { parseJson } from '../store/json';

export const MIN_SIZE = { width: 1100, height: 700 } as const;
const FIRST_SIZE = { width: 1440, height: 900 } as const;

const Placement = z.object({
  bounds: z.object({ x: z.int32(), y: z.int32(), width: z.int32(), height: z.int32() }),
  maximized: z.boolean(),
});
type Placement = z.infer<typeof Placement>;

function placementFile(): string {
  return join(app.getPath('userData'), 'window.json');
}

/** Where the window last was, as nearly as today's displays allow. A damaged record counts as none. */
export async function recallPlacement(): Promise<Placement> {
  const text = await readFile(placementFile(), 'utf8').catch(() => '');
  const { bounds, maximized } = Placement.safeParse(parseJson(text)).data ?? firstPlacement();
  return { bounds: fit(bounds, screen.getDisplayMatching(bounds).workArea), maximized };
}

export function rememberPlacement(window: BrowserWindow): void {
  window.on('close', () => {
    const placement: Placement = { bounds: window.getNormalBounds(), maximized: window.isMaximized() };
    try {
      writeFileSync(placementFile(), JSON.stringify(placement));
    } catch {
      // A full disk must not keep the window from closing.
    }
  });
}

function firstPlacement(): Placement {
  const area = screen.getPrimaryDisplay().workArea;
  const x = area.x + Math.round((area.width - FIRST_SIZE.width) / 2);
  const y = area.y + Math.round((area.height - FIRST_SIZE.height) / 2);
  return { bounds: { x, y, ...FIRST_SIZE }, maximized: false };
}

function fit(bounds: Rectangle, area: Rectangle): Rectangle {
  const width = clamp(bounds.width, MIN_SIZE.width, area.width);
  const height = clamp(bounds.height, MIN_SIZE.height, area.height);
  const x = clamp(bounds.x, area.x, area.x + area.width - width);
  const y = clamp(bounds.y, area.y, area.y + area.height - height);
  return { x, y, width, height };
}

/** `most` wins over `least`, so that a small display still shows the whole window. */
function clamp(value: number, least: number, most: number): number {
  return Math.min(Math.max(value, least), most);
}
