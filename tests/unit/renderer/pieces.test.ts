import { expect, it } from 'vitest';
import { PIECE_BYTES } from '#shared/desktop/transfer';
import { piecesOf } from '../../../renderer/files/pieces';

async function lengthsOf(file) {
  const lengths = [];
  for await (const piece of piecesOf(file, 'It is gone.')) lengths.push(piece.length);
  return lengths;
}

it.each([
  [0, [0]],
  [PIECE_BYTES, [PIECE_BYTES]],
  [PIECE_BYTES + 1, [PIECE_BYTES, 1]],
])('reads a file of %i bytes in pieces', async (size, lengths) => {
  expect(await lengthsOf(new Blob([new Uint8Array(size)]))).toEqual(lengths);
});

it('fails in the caller’s words', async () => {
  const gone = { size: 1, slice: () => ({ bytes: () => Promise.reject(new Error('NotFoundError')) }) };
  await expect(lengthsOf(gone)).rejects.toThrow('It is gone.');
});
