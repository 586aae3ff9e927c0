import { z } from 'zod';

export const MAX_FILE_BYTES = 100_000_000;
/** Files cross in pieces of this size, so that no message is large. */
export const PIECE_BYTES = 1024 * 1024;

export const FileName = z
  .string()
  .max(200, 'The name is over 200 characters. Rename the file.')
  .regex(/^(?!\.\.?$)[^/\p{Cc}]+$/u, 'The name has a slash or a control character in it. Rename the file.');

export const SandboxPath = z.string().regex(/^\/[^\0]*$/, 'Give a path that starts with "/".');

export interface SandboxFile {
  path: string;
  bytes: number;
}
