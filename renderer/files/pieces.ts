import { PIECE_BYTES } from '#shared/desktop/transfer';

/** Reads a file for an upload, with one piece in memory at a time. An empty file is one empty piece. */
export async function* piecesOf(file: Blob, ifUnreadable: string): AsyncGenerator<Uint8Array> {
  for (let start = 0; start === 0 || start < file.size; start += PIECE_BYTES) {
    yield await file
      .slice(start, start + PIECE_BYTES)
      .bytes()
      .catch(() => {
        throw new Error(ifUnreadable);
      });
  }
}
