import './files.css';
import { type ReactNode, useEffect, useState } from 'react';
import { describeSizeLimits, describeSkipped, SAVE_LIMITS } from '#shared/desktop/things';
import type { SandboxFile } from '#shared/desktop/transfer';
import { messageOf } from '#shared/errors';
import { formatBytes } from '#shared/format';
import { service } from '../../state/link';
import { Dialog, DialogActions } from '../../ui/Dialog';
import { Problem, Segments, useSubmit } from '../../ui/forms/fields';
import { download, downloadFolder } from './transfer';

const KINDS = [
  ['file', 'A file'],
  ['folder', 'A folder'],
] as const;
type Kind = (typeof KINDS)[number][0];

interface FilesDialogProps {
  session: string;
  initial?: Kind;
  onClose(): void;
}

/** Those that hold the files, down from the deepest one that holds them all. */
function foldersOf(files: SandboxFile[]): string[] {
  const above = files.flatMap(({ path }) =>
    [...path.matchAll(/(?<=.)\//g)].map(({ index }) => path.slice(0, index)),
  );
  const folders = [...new Set(above)].sort();
  const top = folders.findLast((folder) => files.every(({ path }) => path.startsWith(`${folder}/`)));
  return folders.filter((folder) => folder.startsWith(top ?? ''));
}

export function FilesDialog({ session, initial = 'file', onClose }: FilesDialogProps): ReactNode {
  const [files, setFiles] = useState<SandboxFile[]>();
  const [listProblem, setListProblem] = useState<string>();
  const [kind, setKind] = useState(initial);
  const [path, setPath] = useState('');
  const [warning, setWarning] = useState<string>();
  const isFile = kind === 'file';
  const { submit, busy, problem } = useSubmit(async () => {
    setWarning(undefined);
    if (isFile) return download(session, path).then(onClose);
    const { name, skipped } = await downloadFolder(session, path);
    if (skipped.length === 0) onClose();
    else setWarning(`Saved ${name}. ${describeSkipped(skipped)}`);
  });
  const choices: { path: string; bytes?: number }[] | undefined =
    files && (isFile ? files : foldersOf(files).map((folder) => ({ path: folder })));

  useEffect(() => {
    service
      .call('listFiles', { session })
      .then(setFiles, (error: unknown) => setListProblem(messageOf(error)));
  }, [session]);

  function changeKind(chosen: Kind): void {
    setKind(chosen);
    setPath('');
  }

  return (
    <Dialog title="Save from the desktop" onClose={onClose}>
      <form className="form files" onSubmit={submit}>
        <Segments label="What to save" choices={KINDS} value={kind} onChange={changeKind} />
        <fieldset hidden={listProblem !== undefined}>
          <legend className="hint">
            {isFile ? 'In the home folder, newest first' : 'Folders with recent files'}
          </legend>
          {choices?.length === 0 && <p className="hint">There are no files yet.</p>}
          {choices?.map((choice) => (
            <label key={choice.path}>
              <input
                type="radio"
                name="file"
                checked={choice.path === path}
                onChange={() => setPath(choice.path)}
              />
              <span className="truncated">{choice.path}</span>
              {choice.bytes !== undefined && <span className="hint">{formatBytes(choice.bytes)}</span>}
            </label>
          ))}
        </fieldset>
        <div className="field">
          <input
            type="text"
            aria-label="Path"
            placeholder={`Or any path, such as ${isFile ? '/tmp/result.csv' : '~/Downloads'}`}
            required
            value={path}
            onChange={(event) => setPath(event.target.value)}
          />
          {!isFile && <p className="hint">It is saved as a zip, up to {describeSizeLimits(SAVE_LIMITS)}.</p>}
        </div>
        {warning && (
          <p className="note tone-warning" role="status">
            {warning}
          </p>
        )}
        {/* Another process's desktop cannot be listed, but its folders can be saved. */}
        <Problem text={problem ?? (isFile ? listProblem : undefined)} />
        <DialogActions submit="Save" busy={busy} />
      </form>
    </Dialog>
  );
}
