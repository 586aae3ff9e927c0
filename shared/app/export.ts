import { z } from 'zod';
import type { SessionEvent } from '../log/events';
import type { ModelOverrides } from '../models/models';

/** Also the file's extension. */
export const ExportKind = z.enum(['html', 'zip']);
export type ExportKind = z.infer<typeof ExportKind>;

export interface ExportReport {
  /** The session, its child agents, and then any run to compare it with. */
  sessions: string[];
  /** The size of the export. */
  bytes: number;
  /** The distinct pictures in it, and what they weighed as recorded. */
  images: number;
  originalImageBytes: number;
  problems: string[];
}

/** Counts pictures. */
export interface ExportProgress {
  done: number;
  total: number;
}

/** What an exported page holds besides its pictures. */
export interface PageData {
  /** One for each session. The page opens on the first. */
  logs: SessionEvent[][];
  /** The session among them that Present compares the first with. */
  compared?: string;
  models: ModelOverrides;
}

/** Where the data goes in the page's template. */
export const PAGE_SLOT = '<!--session-->';

/** The ids of the page's elements that hold data. */
export const PAGE_DATA = 'data';
export const PAGE_LICENCES = 'licences';

export function pageImage(id: string): string {
  return `image-${id}`;
}
