import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { addAbortSignal, type Duplex } from 'node:stream';
import { text } from 'node:stream/consumers';
import { describeSizeLimits, SAVE_LIMITS } from '#shared/desktop/things';
import { InputError, messageOf } from '#shared/errors';
import { scriptCommand } from './programs';
import { withDesktop } from './waiting';

/** A Sandbox, or a desktop that another process holds. */
export interface Runner {
  exec(command: string[]): Promise<Duplex>;
}

/** A program prints this last. A stream tells no exit status, and one that is cut ends like any other. */
const DONE = 'done\n';
/** An archive's header and padding for one file, with a long name. */
const OVERHEAD_BYTES = 3072;
const MAX_ARCHIVE_BYTES = SAVE_LIMITS.bytes + SAVE_LIMITS.files * OVERHEAD_BYTES;
const TOO_LARGE = `is over the limit of ${describeSizeLimits(SAVE_LIMITS)}`;
const CUT_SHORT = 'The desktop stopped before all the files had crossed. Try again.';

/** Counts its bytes, since the end of input does not get through a Windows pipe. */
const UNPACK = `head -c "$1" | tar -xpf - -C "$HOME" --no-same-owner --warning=no-timestamp && echo done`;
/** Status 1 is for a file that changed while it was read, which is usual on a desktop at work. */
const PACK = `cd; path=$(readlink -e -- "$1") || { echo "missing" >&2; exit; }
  files=$(find "$path" -printf '%s\\n' 2>/dev/null | head -n ${SAVE_LIMITS.files + 1} |
    awk '{ bytes += $1 } END { print (bytes > ${SAVE_LIMITS.bytes} ? -1 : NR) }')
  if [ "$files" -lt 0 ] || [ "$files" -gt ${SAVE_LIMITS.files} ]; then echo "too large" >&2; exit; fi
  cd "$(dirname "$path")" || exit
  tar -cf - --hard-dereference --warning=none --no-unquote "./$(basename "$path")"
  [ $? -le 1 ] && echo done`;

/** There is nothing at a path, and so nothing to lose. */
export class NoSuchPath extends InputError {}

/** Unpacks a tar file of this machine in the home folder, over what is there. */
export async function unpackAtHome(runner: Runner, archive: string, stop: AbortSignal): Promise<void> {
  const { size } = await stat(archive);
  const stream = await runner.exec(['sh', '-c', UNPACK, 'sh', String(size)]);
  const file = createReadStream(archive);
  const answer = await withDesktop(
    ({ signal, onProgress }) => {
      file.on('data', onProgress).on('error', (error) => stream.destroy(error));
      file.pipe(stream, { end: false });
      return text(addAbortSignal(signal, stream));
    },
    { signal: stop },
  )
    .catch((error: unknown) => {
      const words = messageOf(error);
      if (!/tar: .*(?:File exists|Not a directory)/.test(words)) throw error;
      const advice = 'A file and a folder have the same name there. Rename the one that you copy.';
      throw new Error(`The files could not be put in the home folder. ${advice}\n${words}`, { cause: error });
    })
    .finally(() => file.destroy());
  if (answer !== DONE) throw new Error(CUT_SHORT);
}

type Write = (chunk: Buffer) => Promise<void>;

/** The desktop checks the limits to be quick, and this checks them to be sure. */
async function receive(runner: Runner, command: string[], write: Write): Promise<void> {
  const stream = await runner.exec(command);
  let last = Buffer.alloc(0);
  let bytes = 0;
  await withDesktop(async ({ signal, onProgress }) => {
    for await (const chunk of addAbortSignal(signal, stream)) {
      bytes += chunk.length;
      if (bytes > MAX_ARCHIVE_BYTES) throw new Error('too large');
      const pending = Buffer.concat([last, chunk]);
      last = pending.subarray(-DONE.length);
      await write(pending.subarray(0, -DONE.length));
      onProgress();
    }
  });
  if (String(last) !== DONE) throw new Error(CUT_SHORT);
}

/** Gives a tar archive of a folder or a file, under its own name. Nothing in it can be trusted. */
export async function packPath(runner: Runner, path: string, write: Write): Promise<void> {
  const fromHome = path.replace(/^~(?=\/|$)/, '.');
  await receive(runner, ['sh', '-c', PACK, 'sh', fromHome], write).catch((error: unknown) => {
    const words = messageOf(error);
    if (words === 'missing')
      throw new NoSuchPath(`There is nothing at ${path} on the desktop. Check the path.`);
    if (words === 'too large') throw new InputError(`${path} ${TOO_LARGE}. Save a part of it.`);
    throw words.includes('tar: ') ? new Error(`${path} cannot be saved whole. ${words}`) : error;
  });
}

/** Gives a tar archive of the home folder, as a profile keeps it. */
export async function packHome(runner: Runner, write: Write): Promise<void> {
  const command = await scriptCommand('pack_home.py', [`${SAVE_LIMITS.bytes}`, `${SAVE_LIMITS.files}`]);
  await receive(runner, command, write).catch((error: unknown) => {
    if (messageOf(error) !== 'too large') throw error;
    throw new InputError(`The home folder ${TOO_LARGE}. Delete what the profile does not need.`);
  });
}
