import { posix } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { PIECE_BYTES, type SandboxFile } from '#shared/transfer';
import type { Sandbox } from './sandbox';

const LISTED_FILES = 200;

const CREATE = `
  mkdir -p "$HOME/Downloads" && cd "$HOME/Downloads" || exit
  name=$1$2 copy=1
  while [ -e "./$name" ] || [ -L "./$name" ]; do copy=$((copy + 1)); name="$1 ($copy)$2"; done
  true >"./$name" && printf %s "$PWD/$name"`;
/** Counts its bytes, since the end of input does not get through a Windows pipe. */
const APPEND = 'head -c "$2" >>"$1"';
const LIST = `find "$HOME" -name '.*' -prune -o -type f -printf '%T@ %s %p\\0' 2>/dev/null | sort -zrn 2>/dev/null | head -zn ${LISTED_FILES}`;
const MEASURE =
  'if [ -f "$1" ]; then wc -c <"$1"; else echo "There is no file at $1. Check the path." >&2; fi';
const READ = `dd if="$1" bs=${PIECE_BYTES} skip="$2" count=1 status=none`;

/** Runs with the rights of the sandbox's user. Names travel as arguments, never as shell. */
async function shell(sandbox: Sandbox, script: string, args: string[], input?: Buffer): Promise<Buffer> {
  const stream = await sandbox.exec(['sh', '-c', script, 'sh', ...args]);
  if (input) stream.write(input);
  return buffer(stream);
}

/** Makes an empty file in Downloads, never over another, and returns its path. */
export async function createFile(sandbox: Sandbox, fileName: string): Promise<string> {
  const { name, ext } = posix.parse(fileName);
  return String(await shell(sandbox, CREATE, [name, ext]));
}

export async function appendPiece(sandbox: Sandbox, path: string, piece: Buffer): Promise<void> {
  await shell(sandbox, APPEND, [path, String(piece.length)], piece);
}

/** The most recently changed files in the home folder, hidden ones aside. */
export async function recentFiles(sandbox: Sandbox): Promise<SandboxFile[]> {
  const listing = String(await shell(sandbox, LIST, []));
  return [...listing.matchAll(/\S+ (\d+) ([^\0]+)\0/g)].map(([, bytes, path = '']) => ({
    path,
    bytes: Number(bytes),
  }));
}

export async function fileSize(sandbox: Sandbox, path: string): Promise<number> {
  return Number(String(await shell(sandbox, MEASURE, [path])));
}

export function readPiece(sandbox: Sandbox, path: string, index: number): Promise<Buffer> {
  return shell(sandbox, READ, [path, String(index)]);
}
