import { create } from 'zustand';
import { type UploadedImage, whyTooHeavy, whyTooManyImages } from '#shared/app/attachments';
import { messageOf } from '#shared/errors';
import type { ImageRef } from '#shared/log/content';
import { piecesOf } from '../files/pieces';
import { report, service } from '../state/link';

export interface UnsentImage extends UploadedImage {
  /** Absent while it is on its way. */
  ref?: ImageRef;
}

export interface UnsentImages {
  images: UnsentImage[];
  /** Why some of the files that were last offered are not among them. */
  refusal?: string;
  add(files: Iterable<File>): void;
  remove(upload: string): void;
  setPinned(upload: string, pinned: boolean): void;
  /** Lends them to `send`, and forgets them only if it succeeds. */
  sendWith(send: (attach: UploadedImage[]) => Promise<unknown>): Promise<void>;
}

type Tray = Pick<UnsentImages, 'images' | 'refusal'>;

const STORAGE_KEY = 'afterimage.unsent-images';
const EMPTY: Tray = { images: [] };
/** Settles once a place's uploads have all ended. */
const uploading = new Map<string, Promise<unknown>>();

const useTrays = create<Record<string, Tray>>(() => JSON.parse(sessionStorage.getItem(STORAGE_KEY) ?? '{}'));

// A reload ends the uploads that are under way.
useTrays.subscribe((trays) => {
  const kept = Object.entries(trays).map(([place, { images }]) => [
    place,
    { images: images.filter(({ ref }) => ref) },
  ]);
  sessionStorage.setItem(STORAGE_KEY, JSON.stringify(Object.fromEntries(kept)));
});

async function uploadFile(file: File, upload: string): Promise<ImageRef> {
  const { name, size } = file;
  const refusal = size === 0 ? `${name} is empty. Attach another file.` : whyTooHeavy(name, size);
  if (refusal) throw new Error(refusal);
  const ifUnreadable = `${name} cannot be read. If it is a folder, attach the images in it.`;
  for await (const piece of piecesOf(file, ifUnreadable))
    await service.call('appendAttachment', { upload, name, base64: piece.toBase64() });
  return service.call('finishAttachment', { upload, name });
}

/** The images that are to go with a message. Like its text, they outlast their form and a reload. */
export function useUnsentImages(place: 'task' | `message.${string}`): UnsentImages {
  const now = (): Tray => useTrays.getState()[place] ?? EMPTY;
  const set = (changes: Partial<Tray>): void => useTrays.setState({ [place]: { ...now(), ...changes } });
  const change = (upload: string, changes: Partial<UnsentImage>): void =>
    set({
      images: now().images.map((image) => (image.upload === upload ? { ...image, ...changes } : image)),
    });

  function remove(upload: string): void {
    set({ images: now().images.filter((image) => image.upload !== upload) });
    report(service.call('removeAttachment', { upload }));
  }

  async function add(files: File[]): Promise<void> {
    const refusal = whyTooManyImages([...now().images, ...files].map(({ name }) => name));
    set({ refusal });
    if (refusal) return;
    const added = files.map((file) => ({ file, upload: crypto.randomUUID() }));
    set({
      images: [
        ...now().images,
        ...added.map(({ file, upload }) => ({ upload, name: file.name, pinned: true })),
      ],
    });
    for (const { file, upload } of added) {
      const isWanted = (): boolean => now().images.some((image) => image.upload === upload);
      try {
        change(upload, { ref: await uploadFile(file, upload) });
        if (isWanted()) continue;
      } catch (error) {
        if (isWanted()) set({ refusal: `${now().refusal ?? ''} ${messageOf(error)}`.trim() });
      }
      remove(upload);
    }
  }

  return {
    ...useTrays((trays) => trays[place] ?? EMPTY),
    add: (files) => uploading.set(place, Promise.all([uploading.get(place), add([...files])])),
    remove,
    setPinned: (upload, pinned) => change(upload, { pinned }),
    async sendWith(send) {
      const wanted = now().images.map(({ upload }) => upload);
      await uploading.get(place);
      const sent = now().images.filter(({ upload }) => wanted.includes(upload));
      if (sent.length < wanted.length)
        throw new Error('Nothing was sent, since an image could not be attached.');
      await send(sent.map(({ upload, name, pinned }) => ({ upload, name, pinned })));
      const left = now().images.filter((image) => !wanted.includes(image.upload));
      set({ images: left, refusal: undefined });
    },
  };
}
