import { formatBytes } from '#shared/format';
import { MAX_FILE_BYTES, PIECE_BYTES } from '#shared/transfer';
import { service } from '../../state/link';
import { saveAs } from '../../ui/save';

function checkSize(name: string, bytes: number): void {
  if (bytes <= MAX_FILE_BYTES) return;
  throw new Error(
    `${name} is ${formatBytes(bytes)}, and the limit is ${formatBytes(MAX_FILE_BYTES)}. Compress or split it.`,
  );
}

/** Returns the file's path in the sandbox. */
export async function upload(session: string, file: File): Promise<string> {
  checkSize(file.name, file.size);
  const bytes = await file.bytes().catch(() => {
    throw new Error(`${file.name} cannot be read. If it is a folder, compress it first.`);
  });
  const path = await service.call('createFile', { session, name: file.name });
  for (let start = 0; start < bytes.length; start += PIECE_BYTES) {
    const base64 = bytes.subarray(start, start + PIECE_BYTES).toBase64();
    await service.call('appendFile', { session, path, base64 });
  }
  await service.call('announceFile', { session, path });
  return path;
}

export async function download(session: string, path: string): Promise<void> {
  const bytes = await service.call('measureFile', { session, path });
  checkSize(path, bytes);
  const pieces: BlobPart[] = [];
  for (let piece = 0; piece * PIECE_BYTES < bytes; piece++) {
    pieces.push(Uint8Array.fromBase64(await service.call('readFile', { session, path, piece })));
  }
  saveAs(path.slice(path.lastIndexOf('/') + 1), pieces);
}
