import { z } from 'zod';
import { formatBytes } from '../format';
import { utf8Length } from '../log/wire';

export const MAX_FILE_BYTES = 100_000_000;
/** Files cross in pieces of this size, so that no message is large. */
export const PIECE_BYTES = 1024 * 1024;

export const FileName = z
  .string()
  .refine((name) => utf8Length(name) <= 240, 'The name is too long for the sandbox. Rename the file.')
  .regex(/^(?!\.\.?$)[^/\p{Cc}]+$/u, 'The name has a slash or a control character in it. Rename the file.');

export const SandboxPath = z.string().regex(/^~?\/[^\0]*$/, 'Give a path that starts with "/" or "~/".');

export const MAX_CLIPBOARD_BYTES = 500_000;
export const CLIPBOARD_TOO_LARGE = `The text is over ${formatBytes(MAX_CLIPBOARD_BYTES)}. Move it as a file instead.`;
export const ClipboardText = z
  .string()
  .refine((text) => utf8Length(text) <= MAX_CLIPBOARD_BYTES, CLIPBOARD_TOO_LARGE);

export interface SandboxFile {
  path: string;
  bytes: number;
}
