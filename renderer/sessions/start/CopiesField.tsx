import { type ReactNode, useEffect, useEffectEvent, useRef, useState } from 'react';
import { COPY_LIMITS, describeSizeLimits } from '#shared/desktop/things';
import { messageOf } from '#shared/errors';
import { formatBytes, plural } from '#shared/format';
import { holdsOnlyImages } from '../../attach/Attach';
import { type Copy, withCopies } from '../../files/copies';
import { droppedEntries, holdsFiles, pickedFiles } from '../../files/given';
import { FilePicker } from '../../ui/forms/FilePicker';
import { Problem } from '../../ui/forms/fields';

interface CopiesFieldProps {
  copies: Copy[];
  onChange(copies: Copy[]): void;
  /** Whether images that are dropped elsewhere on the dialog are left for its task. */
  leavesImages: boolean;
}

function describe({ name, entries, bytes }: Copy): string {
  const files = entries.filter(({ file }) => file);
  return files[0]?.path === name
    ? formatBytes(bytes)
    : `${plural(files.length, 'file')}, ${formatBytes(bytes)}`;
}

/** Takes what is dropped anywhere on its dialog, even while it is folded away. */
export function CopiesField({ copies, onChange, leavesImages }: CopiesFieldProps): ReactNode {
  const field = useRef<HTMLFieldSetElement>(null);
  const [problem, setProblem] = useState<string>();

  function add(given: Parameters<typeof withCopies>[1]): void {
    setProblem(undefined);
    withCopies(copies, given).then(onChange, (error: unknown) => setProblem(messageOf(error)));
  }

  const pick = (files: File[]): void => add(pickedFiles(files).files);

  const onDrag = useEffectEvent((event: DragEvent): void => {
    const { type, target, dataTransfer } = event;
    if (!holdsFiles(dataTransfer)) return;
    const isInside = target instanceof Node && field.current?.contains(target);
    if (!isInside && leavesImages && holdsOnlyImages(dataTransfer)) return;
    event.preventDefault();
    if (type !== 'drop') return;
    add(droppedEntries(dataTransfer));
    field.current?.closest('details')?.toggleAttribute('open', true);
    field.current?.scrollIntoView({ block: 'center' });
  });

  useEffect(() => {
    const listening = new AbortController();
    const dialog = field.current?.closest('dialog');
    for (const type of ['dragover', 'drop'] as const)
      dialog?.addEventListener(type, (event) => onDrag(event), { signal: listening.signal });
    return () => listening.abort();
  }, []);

  return (
    <fieldset ref={field} className="copies" aria-label="Files and folders">
      {copies.map((copy) => (
        <div key={copy.name} className="copy">
          <span className="truncated">{copy.name}</span>
          <span className="hint">{describe(copy)}</span>
          <button
            type="button"
            className="link"
            aria-label={`Remove ${copy.name}`}
            onClick={() => onChange(copies.filter((other) => other !== copy))}
          >
            Remove
          </button>
        </div>
      ))}
      <div className="control-row">
        <FilePicker takes="files" onPick={pick}>
          Choose files…
        </FilePicker>
        <FilePicker takes="folder" onPick={pick}>
          Choose a folder…
        </FilePicker>
      </div>
      <p className="hint">
        Or drop them here. They are copied to the home folder, up to {describeSizeLimits(COPY_LIMITS)}. Links
        are left out, unless you use <code>--copy</code>.
      </p>
      <Problem text={problem} />
    </fieldset>
  );
}
