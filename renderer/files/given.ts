import { UPLOAD_LIMITS } from '#shared/app/contract';
import { formatBytes, formatCount } from '#shared/format';

/** A file, and its path among those that came with it. */
export interface LogFile {
  path: string;
  file: File;
}

/** The same, or a folder. */
export type GivenEntry = Pick<LogFile, 'path'> & Partial<LogFile>;

export interface DroppedFolder {
  name: string;
  entries: AsyncIterable<GivenEntry>;
}

/** What the user handed over. A folder is listed only once the import has begun, so that it can be cancelled. */
export interface Offering {
  label: string;
  files: Iterable<LogFile> | AsyncIterable<LogFile>;
  /** Set when it was pasted, and so may exist nowhere else. */
  text?: string;
}

function labelOf(names: string[]): string {
  const [first = 'an empty folder', ...others] = new Set(names);
  return others.length > 0 ? `${first} and ${formatCount(others.length)} more` : first;
}

export function pickedFiles(picked: Iterable<File>): Offering {
  const files = [...picked].map((file) => ({ path: file.webkitRelativePath || file.name, file }));
  return { label: labelOf(files.map(({ path }) => path.replace(/\/.*/, ''))), files };
}

export function pastedText(text: string): Offering {
  return { ...pickedFiles([new File([text], 'Pasted text')]), label: 'the pasted text', text };
}

async function* entriesUnder(entries: FileSystemEntry[]): AsyncGenerator<GivenEntry> {
  for (const entry of entries) {
    if (entry.isFile) {
      const file = await new Promise<File>((resolve, reject) =>
        (entry as FileSystemFileEntry).file(resolve, reject),
      );
      yield { path: entry.fullPath.slice(1), file };
      continue;
    }
    yield { path: entry.fullPath.slice(1) };
    const reader = (entry as FileSystemDirectoryEntry).createReader();
    // A reader gives a folder's entries a hundred at a time.
    const read = (): Promise<FileSystemEntry[]> =>
      new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    for (let some = await read(); some.length > 0; some = await read()) yield* entriesUnder(some);
  }
}

async function* filesUnder(entries: FileSystemEntry[]): AsyncGenerator<LogFile> {
  for await (const { path, file } of entriesUnder(entries)) if (file) yield { path, file };
}

export function holdsFiles(transfer: DataTransfer | null): transfer is DataTransfer {
  return transfer?.types.includes('Files') === true;
}

function entriesOf(transfer: DataTransfer): FileSystemEntry[] {
  return [...transfer.items].flatMap((item) => item.webkitGetAsEntry() ?? []);
}

/** With the empty folders. Call during the event. */
export function droppedEntries(transfer: DataTransfer): Iterable<GivenEntry> | AsyncIterable<GivenEntry> {
  const entries = entriesOf(transfer);
  return entries.some(({ isDirectory }) => isDirectory)
    ? entriesUnder(entries)
    : pickedFiles(transfer.files).files;
}

/** What was dropped, with each folder apart. Call during the event. */
export function droppedItems(transfer: DataTransfer): (File | DroppedFolder)[] {
  return [...transfer.items].flatMap((item): (File | DroppedFolder)[] | File => {
    const entry = item.webkitGetAsEntry();
    return entry?.isDirectory
      ? [{ name: entry.name, entries: entriesUnder([entry]) }]
      : (item.getAsFile() ?? []);
  });
}

/** Call during the event: the browser empties a transfer afterwards. */
export function transferred(transfer: DataTransfer): Offering | undefined {
  if (transfer.files.length === 0) {
    const text = transfer.getData('text/plain');
    return text.trim() === '' ? undefined : pastedText(text);
  }
  const entries = entriesOf(transfer);
  if (!entries.some(({ isDirectory }) => isDirectory)) return pickedFiles(transfer.files);
  return { label: labelOf(entries.map(({ name }) => name)), files: filesUnder(entries) };
}

/** Lists the files, and refuses too many before any is sent. */
export async function gather(
  { files }: Offering,
  signal: AbortSignal,
): Promise<{ files: LogFile[]; total: number }> {
  const gathered: LogFile[] = [];
  let total = 0;
  for await (const each of files) {
    signal.throwIfAborted();
    gathered.push(each);
    total += each.file.size;
    if (gathered.length > UPLOAD_LIMITS.files || total > UPLOAD_LIMITS.bytes) {
      throw new Error(
        `The window takes up to ${formatBytes(UPLOAD_LIMITS.bytes)} in ${formatCount(UPLOAD_LIMITS.files)} files. Open one run at a time, or use \`afterimage import\`.`,
      );
    }
  }
  return { files: gathered, total };
}
