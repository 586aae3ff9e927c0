import { type ChangeEvent, type DragEvent, type ReactNode, useRef, useState } from 'react';
import { COPY_LIMITS, describeLimits } from '#shared/app/things';
import { messageOf } from '#shared/errors';
import { formatBytes, plural } from '#shared/format';
import { droppedEntries, pickedFiles } from '../../other-agents/files';
import { Problem } from '../../ui/form';
import { type Copy, withCopies } from './copies';

interface CopiesFieldProps {
  copies: Copy[];
  onChange(copies: Copy[]): void;
}

function describe({ name, entries, bytes }: Copy): string {
  const files = entries.filter(({ file }) => file);
  return files[0]?.path === name
    ? formatBytes(bytes)
    : `${plural(files.length, 'file')}, ${formatBytes(bytes)}`;
}

export function CopiesField({ copies, onChange }: CopiesFieldProps): ReactNode {
  const files = useRef<HTMLInputElement>(null);
  const folder = useRef<HTMLInputElement>(null);
  const [problem, setProblem] = useState<string>();

  function add(given: Parameters<typeof withCopies>[1]): void {
    setProblem(undefined);
    withCopies(copies, given).then(onChange, (error: unknown) => setProblem(messageOf(error)));
  }

  function pick({ target }: ChangeEvent<HTMLInputElement>): void {
    add(pickedFiles(target.files ?? []).files);
    target.value = '';
  }

  function drag(event: DragEvent): void {
    event.preventDefault();
    event.stopPropagation();
    if (event.type === 'drop') add(droppedEntries(event.dataTransfer));
  }

  return (
    <fieldset className="copies" aria-label="Files and folders" onDragOver={drag} onDrop={drag}>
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
        <button type="button" className="button small" onClick={() => files.current?.click()}>
          Copy files…
        </button>
        <button type="button" className="button small" onClick={() => folder.current?.click()}>
          Copy a folder…
        </button>
      </div>
      <p className="hint">Or drop them here. The home folder takes {describeLimits(COPY_LIMITS)}.</p>
      <input ref={files} type="file" multiple hidden onChange={pick} />
      <input ref={folder} type="file" hidden onChange={pick} {...{ webkitdirectory: '' }} />
      <Problem text={problem} />
    </fieldset>
  );
}
