import { z } from 'zod';

export const Size = z.object({ width: z.int().positive(), height: z.int().positive() });
export type Size = z.infer<typeof Size>;

export interface Point {
  x: number;
  y: number;
}

export interface Rect extends Point, Size {}

export function formatSize({ width, height }: Size): string {
  return `${width}×${height}`;
}
