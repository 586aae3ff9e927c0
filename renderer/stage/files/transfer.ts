import { useEffect, useEffectEvent, useState } from 'react';
import { create } from 'zustand';
import type { Results } from '#shared/app/contract';
import { FileName, MAX_FILE_BYTES, PIECE_BYTES } from '#shared/desktop/transfer';
import { formatBytes } from '#shared/format';
import { sendFolder, withCopies } from '../../files/copies';
import { type DroppedFolder, droppedItems, holdsFiles } from '../../files/given';
import { saveAs, saveOffer } from '../../host/platform';
import { report, service } from '../../state/link';

const TAKES_ITS_OWN_DROP = '.takes-logs, :is(form, dialog):has(.attach-drop, .copies)';

function checkSize(name: string, bytes: number): void {
  if (bytes <= MAX_FILE_BYTES) return;
  throw new Error(
    `${name} is ${formatBytes(bytes)}, and the limit is ${formatBytes(MAX_FILE_BYTES)}. Compress or split it.`,
  );
}

type Item = File | DroppedFolder;

async function upload(session: string, item: Item): Promise<void> {
  const badName = FileName.safeParse(item.name).error?.issues[0];
  if (badName) throw new Error(badName.message);
  if (item instanceof File) return uploadFile(session, item);
  for (const folder of await withCopies([], item.entries)) await sendFolder(session, folder);
}

async function uploadFile(session: string, file: File): Promise<void> {
  checkSize(file.name, file.size);
  const bytes = await file.bytes().catch(() => {
    throw new Error(`${file.name} cannot be read. Check that it is still there, and add it again.`);
  });
  const path = await service.call('startUpload', { session });
  for (let start = 0; start < bytes.length; start += PIECE_BYTES) {
    const base64 = bytes.subarray(start, start + PIECE_BYTES).toBase64();
    await service.call('appendFile', { session, path, base64 });
  }
  await service.call('finishUpload', { session, path, name: file.name });
}

export async function download(session: string, path: string): Promise<void> {
  const bytes = await service.call('measureFile', { session, path });
  checkSize(path, bytes);
  const pieces: BlobPart[] = [];
  for (let piece = 0; piece * PIECE_BYTES < bytes; piece++) {
    const content = Uint8Array.fromBase64(await service.call('readFile', { session, path, piece }));
    // A stream that is cut ends like any other.
    if (content.length < Math.min(PIECE_BYTES, bytes - piece * PIECE_BYTES))
      throw new Error(
        `Only a part of ${path} arrived: it changed, or the connection dropped. Save it again.`,
      );
    pieces.push(content);
  }
  saveAs(path.slice(path.lastIndexOf('/') + 1), pieces);
}

export async function downloadFolder(session: string, path: string): Promise<Results['offerFolder']> {
  const offer = await service.call('offerFolder', { session, path });
  saveOffer(offer);
  return offer;
}

/**
 * Takes files that are dropped on the window, ahead of the import of logs, which keeps only the places marked
 * for it. A form that takes attachments or copies keeps its own too. Returns whether some are held over it now.
 */
export function useFileDrop(onDrop: (items: Item[]) => void): boolean {
  const [hovering, setHovering] = useState(false);
  const onDrag = useEffectEvent((event: DragEvent): void => {
    if (!holdsFiles(event.dataTransfer)) return;
    const isOurs = !(event.target instanceof Element && event.target.closest(TAKES_ITS_OWN_DROP));
    setHovering(isOurs && event.type === 'dragover');
    if (!isOurs) return;
    event.preventDefault();
    if (event.type === 'drop') onDrop(droppedItems(event.dataTransfer));
  });

  useEffect(() => {
    const listening = new AbortController();
    for (const type of ['dragover', 'dragleave', 'drop'] as const) {
      addEventListener(type, (event) => onDrag(event), { capture: true, signal: listening.signal });
    }
    return () => listening.abort();
  }, []);

  return hovering;
}

export interface Uploads {
  send(files: Item[]): void;
  /** The file on its way. */
  current: string | undefined;
}

/** The file that is on its way to each session. */
const useSending = create<Record<string, string | undefined>>(() => ({}));

/** Failures show across the top of the window. */
export async function sendFiles(session: string, files: Item[]): Promise<void> {
  for (const file of files) {
    useSending.setState({ [session]: file.name });
    const sending = upload(session, file);
    report(sending);
    await Promise.allSettled([sending]);
  }
  useSending.setState({ [session]: undefined });
}

export function useUploads(session: string): Uploads {
  const current = useSending((sending) => sending[session]);
  return { current, send: (files) => void sendFiles(session, files) };
}
