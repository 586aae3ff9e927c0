import { whyTooHeavy } from '#shared/app/attachments';
import { PIECE_BYTES } from '#shared/desktop/transfer';
import { InputError } from '#shared/errors';
import { fileSize, readPiece } from '../../sandbox/transfer';
import { describeSize, fitImage, looksLikeImage } from '../attachments/image-file';
import { type ToolContext, ToolError, type ToolOutput } from './tool';

/** The picture in one of the desktop's files. Undefined if it holds none, or cannot be read at all. */
export async function viewImage(
  path: string,
  { sandbox, model, signal }: ToolContext,
): Promise<ToolOutput | undefined> {
  // It fails on what is not a plain file, such as a pipe that a read would wait on for ever.
  const bytes = await fileSize(sandbox, path).catch(() => 0);
  const first = bytes > 0 && (await readPiece(sandbox, path, 0));
  if (!first || !looksLikeImage(first)) return undefined;
  const refusal = whyTooHeavy(path, bytes);
  if (refusal) throw new ToolError(refusal);

  const pieces = [first];
  while (pieces.length * PIECE_BYTES < bytes) {
    signal.throwIfAborted();
    pieces.push(await readPiece(sandbox, path, pieces.length));
  }
  const file = await fitImage(Buffer.concat(pieces), path, model.imageTier).catch((error: unknown) => {
    throw error instanceof InputError ? new ToolError(error.message) : error;
  });
  return { text: `The image in ${path} (${describeSize(file)}). It is not the desktop's screen.`, file };
}
