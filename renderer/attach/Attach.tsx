import './attach.css';
import { type ClipboardEvent, type ReactNode, useEffect, useEffectEvent, useRef, useState } from 'react';
import { ATTACHMENT_LIMITS, UNSENT_PREFIX } from '#shared/app/attachments';
import { formatBytes } from '#shared/format';
import { ImageRef } from '#shared/log/content';
import type { Keep } from '#shared/log/options';
import { describeCrowding } from '#shared/plan/attachments';
import { holdsFiles } from '../files/given';
import { imageUrl } from '../host';
import { Problem } from '../ui/forms/fields';
import { Icon } from '../ui/Icon';
import type { UnsentImage, UnsentImages } from './unsent-images';

const LIMITS = `PNG, JPEG, GIF or WebP, up to ${formatBytes(ATTACHMENT_LIMITS.bytes)} each`;

/** For a text field's `onPaste`. A spreadsheet offers a picture of its cells too, but their text is what is meant. */
export function pasteInto({ add }: UnsentImages): (event: ClipboardEvent) => void {
  return (event) => {
    const { files, types } = event.clipboardData;
    if (files.length === 0 || (types.includes('text/html') && types.includes('text/plain'))) return;
    event.preventDefault();
    add(files);
  };
}

function pickInto({ add }: UnsentImages): void {
  const accept = ImageRef.shape.mediaType.options.join();
  const picker = Object.assign(document.createElement('input'), { type: 'file', multiple: true, accept });
  picker.addEventListener('change', () => add(picker.files ?? []));
  picker.click();
}

/** Without `children`, only an icon. */
export function AttachButton({
  unsent,
  children,
}: {
  unsent: UnsentImages;
  children?: ReactNode;
}): ReactNode {
  return (
    <button
      type="button"
      className={children ? 'link attach-button' : 'button attach-button'}
      aria-label="Attach images"
      title={`Attach images: ${LIMITS}. You can also paste or drop them.`}
      onClick={() => pickInto(unsent)}
    >
      <Icon name="clip" />
      {children}
    </button>
  );
}

interface TrayProps {
  unsent: UnsentImages;
  keep: Keep;
  /** How many images are pinned already. */
  pins: number;
}

export function AttachTray({ unsent, keep, pins }: TrayProps): ReactNode {
  const { images, refusal } = unsent;
  const crowding = describeCrowding(keep, images.length, pins + images.filter(({ pinned }) => pinned).length);
  return (
    <>
      {images.length > 0 && (
        <ul className="attach-tray" aria-label="Images to send">
          {images.map((image) => (
            <Thumbnail key={image.upload} image={image} unsent={unsent} />
          ))}
        </ul>
      )}
      {crowding && <p className="note tone-warning">{crowding}</p>}
      <Problem text={refusal} />
    </>
  );
}

function Thumbnail({ image, unsent }: { image: UnsentImage; unsent: UnsentImages }): ReactNode {
  const { upload, name, pinned, ref } = image;
  return (
    <li title={name} aria-busy={!ref}>
      {ref ? (
        <img src={imageUrl(UNSENT_PREFIX + upload, ref.id, 'thumbnail')} alt="" />
      ) : (
        <span className="pulsing" />
      )}
      <span className="truncated hint">{name}</span>
      <button
        type="button"
        aria-label={`Pin ${name}`}
        aria-pressed={pinned}
        title={pinned ? 'Pinned: sent with every turn, within N' : 'Not pinned: elided like a screenshot'}
        onClick={() => unsent.setPinned(upload, !pinned)}
      >
        <Icon name="pin" />
      </button>
      <button
        type="button"
        aria-label={`Remove ${name}`}
        title="Remove"
        onClick={() => unsent.remove(upload)}
      >
        ×
      </button>
    </li>
  );
}

export function holdsOnlyImages({ items }: DataTransfer): boolean {
  return [...items].every(({ kind, type }) => kind !== 'file' || type.startsWith('image/'));
}

interface DropProps {
  unsent: UnsentImages;
  /** Whether images that are dropped elsewhere come here too, unless the desktop takes them. No log is an image. */
  takesStrays: boolean;
}

/** Makes its dialog, or else its form, take dropped files. It shows itself while images are held over the window. */
export function AttachDrop({ unsent, takesStrays }: DropProps): ReactNode {
  const notice = useRef<HTMLDivElement>(null);
  const [held, setHeld] = useState<'here' | 'elsewhere'>();

  const onDrag = useEffectEvent((event: DragEvent): void => {
    const { type, target, relatedTarget, dataTransfer } = event;
    const dialog = document.querySelector('dialog[open]');
    if (!holdsFiles(dataTransfer) || (dialog && !dialog.contains(notice.current))) return;
    const isInside = target instanceof Node && (dialog ?? notice.current?.closest('form'))?.contains(target);
    const areImages = holdsOnlyImages(dataTransfer);
    const isOurs = !event.defaultPrevented && (isInside || (takesStrays && areImages));
    if (isOurs) event.preventDefault();
    if (isOurs && type === 'drop') unsent.add(dataTransfer.files);
    if (type === 'drop' || (type === 'dragleave' && !relatedTarget)) setHeld(undefined);
    else if (type === 'dragover') setHeld(isOurs ? 'here' : areImages && !dialog ? 'elsewhere' : undefined);
  });

  useEffect(() => {
    const listening = new AbortController();
    // On the document, which comes after the desktop's listeners and before those that open a log.
    for (const type of ['dragover', 'dragleave', 'drop'] as const)
      document.addEventListener(type, (event) => onDrag(event), { signal: listening.signal });
    return () => listening.abort();
  }, []);

  return (
    <div ref={notice} className={`attach-drop ${held ?? ''}`} hidden={!held}>
      {held === 'here' ? 'Drop to attach, for Claude to see' : 'Or drop here, to attach it to the message'}
    </div>
  );
}
