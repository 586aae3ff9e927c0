import { addAbortSignal } from 'node:stream';
import {
  CLIPBOARD_TOO_LARGE,
  MAX_CLIPBOARD_BYTES,
  PIECE_BYTES,
  type SandboxFile,
} from '#shared/desktop/transfer';
import { InputError } from '#shared/errors';
import type { Sandbox } from './sandbox';
import { withDesktop } from './waiting';

const LISTED_FILES = 200;

/** Hidden, so that an upload that breaks off leaves nothing that looks like the file. */
const START = 'mkdir -p "$HOME/Downloads" && mktemp "$HOME/Downloads/.upload-XXXXXX"';
const FREE_NAME = `
  cd "$HOME/Downloads" || exit
  name=$2$3 copy=1
  while [ -e "./$name" ] || [ -L "./$name" ]; do copy=$((copy + 1)); name="$2 ($copy)$3"; done`;
const FINISH = `${FREE_NAME}
  chmod 644 "$1" && mv "$1" "./$name" && printf %s "$PWD/$name"`;
const FINISH_FOLDER = `${FREE_NAME}
  mkdir "$1.d" && tar -xpf "$1" -C "$1.d" --strip-components=1 --no-same-owner --warning=no-timestamp &&
    mv "$1.d" "./$name" && printf %s "$PWD/$name"
  rm -rf "$1" "$1.d"`;
/** Counts its bytes, since the end of input does not get through a Windows pipe. */
const APPEND = 'head -c "$2" >>"$1"';
const LIST = `find "$HOME" -name '.*' -prune -o -type f -printf '%T@ %s %p\\0' 2>/dev/null | sort -zrn 2>/dev/null | head -zn ${LISTED_FILES}`;
const FROM_HOME = 'path=$1; case $path in "~/"*) path=$HOME/$(printf %s "$path" | cut -c 3-) ;; esac';
const MEASURE = `${FROM_HOME}
  if [ -d "$path" ]; then echo "$1 is a folder. Compress it first." >&2
  elif [ ! -f "$path" ]; then echo "There is no file at $1. Check the path, or give the file a plain name." >&2
  elif [ ! -r "$path" ]; then echo "The sandbox's user may not read $1." >&2
  else wc -c <"$path"; fi`;
const READ = `${FROM_HOME}; dd if="$path" bs=${PIECE_BYTES} skip="$2" count=1 status=none`;
const NEEDS_XCLIP =
  'command -v xclip >/dev/null || { echo "The clipboard needs xclip. Add it to the image." >&2; exit; }';
const PASTE = `${NEEDS_XCLIP}; timeout 5 xclip -o -selection clipboard 2>/dev/null | head -c ${MAX_CLIPBOARD_BYTES + 1}`;
const COPY = `${NEEDS_XCLIP}; head -c "$1" | xclip -selection clipboard >/dev/null 2>&1`;

/** Runs with the rights of the sandbox's user. Names travel as arguments, never as shell. */
async function shell(sandbox: Sandbox, script: string, args: string[], input?: Buffer): Promise<Buffer> {
  const stream = await sandbox.exec(['sh', '-c', script, 'sh', ...args]);
  if (input) stream.write(input);
  return withDesktop(async ({ signal, onProgress }) => {
    const chunks: Buffer[] = [];
    for await (const chunk of addAbortSignal(signal, stream)) {
      chunks.push(chunk);
      onProgress();
    }
    return Buffer.concat(chunks);
  });
}

/** Returns the path to append to. */
export async function startUpload(sandbox: Sandbox): Promise<string> {
  return String(await shell(sandbox, START, [])).trim();
}

/** Gives an upload its name in Downloads, never over another file, and returns its path. */
export async function finishUpload(sandbox: Sandbox, path: string, name: string): Promise<string> {
  const [extension = ''] = /(?<=.)(\.tar)?\.\w+$/.exec(name) ?? [];
  const stem = name.slice(0, name.length - extension.length);
  return String(await shell(sandbox, FINISH, [path, stem, extension]));
}

/** The same, for an upload that is a tar archive of one folder. */
export async function finishFolderUpload(sandbox: Sandbox, path: string, name: string): Promise<string> {
  return String(await shell(sandbox, FINISH_FOLDER, [path, name, '']));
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

export async function readClipboard(sandbox: Sandbox): Promise<string> {
  const content = await shell(sandbox, PASTE, []);
  if (content.length > MAX_CLIPBOARD_BYTES) throw new InputError(CLIPBOARD_TOO_LARGE);
  return String(content);
}

export async function writeClipboard(sandbox: Sandbox, text: string): Promise<void> {
  const content = Buffer.from(text);
  await shell(sandbox, COPY, [String(content.length)], content);
}
