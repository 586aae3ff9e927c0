import './other-agents.css';
import type { ClipboardEvent, ReactNode } from 'react';
import type { ImportReport } from '#shared/app/contract';
import { formatBytes, plural } from '#shared/format';
import { pastedText, pickedFiles, transferred } from '../files/given';
import { closeDialog } from '../state/app';
import { CloseButton, Dialog, DialogEnd } from '../ui/Dialog';
import { FilePicker } from '../ui/forms/FilePicker';
import { Fold } from '../ui/forms/Fold';
import { Problem, ProblemList } from '../ui/forms/fields';
import { importLog, type Progress, resetImport, useImport, useOneSession, usePastedLog } from './importing';
import { OneSessionChoice } from './OneSessionChoice';

/** Megabytes of base64 would take the field seconds to lay out. */
const MOST_SHOWN = 100_000;

function close(): void {
  resetImport();
  useOneSession.setState(false);
  closeDialog();
}

export function OpenLogDialog(): ReactNode {
  const state = useImport();
  return (
    <Dialog title="Open another agent’s log" className="takes-logs" onClose={close}>
      {state.stage === 'choosing' && <Choices problem={state.problem} />}
      {'bytes' in state && <Working {...state} />}
      {state.stage === 'imported' && <Imported {...state} />}
    </Dialog>
  );
}

function openPicked(files: File[]): void {
  void importLog(pickedFiles(files));
}

function Choices({ problem }: { problem?: string }): ReactNode {
  const typed = usePastedLog();
  const isOneSession = useOneSession();
  return (
    <>
      <Problem text={problem} />
      <div className="drop-well">
        <strong>Drop a file or a run folder anywhere in the window</strong>
        <div>
          <FilePicker takes="files" onPick={openPicked}>
            Choose files…
          </FilePicker>
          <FilePicker takes="folder" onPick={openPicked}>
            Choose a folder…
          </FilePicker>
        </div>
        <p className="hint">Nothing is sent to the API.</p>
      </div>
      <PasteWell text={typed} />
      <OneSessionChoice on={isOneSession} onChange={(on) => useOneSession.setState(on)} />
      <Fold title="Which logs can be opened">
        <p className="hint">
          An Afterimage .zip export; Anthropic, OpenAI, Gemini and Bedrock requests as JSON, HAR or VCR
          cassettes; logs of Claude Code, Codex, browser-use, Inspect, cua, Anthropic’s sample, desktest,
          OSWorld and Agent TARS; an Agents SDK database, with its <code>-wal</code> file.
        </p>
      </Fold>
      <div className="dialog-actions">
        <CloseButton>Cancel</CloseButton>
        {typed.trim() !== '' && (
          <button type="button" className="button primary" onClick={() => importLog(pastedText(typed))}>
            Open
          </button>
        )}
      </div>
    </>
  );
}

/** A paste that would be the field's whole text is opened at once. */
function openPaste(event: ClipboardEvent<HTMLTextAreaElement>): void {
  const { selectionStart, selectionEnd, value } = event.currentTarget;
  const offering = selectionEnd - selectionStart === value.length && transferred(event.clipboardData);
  if (!offering) return;
  event.preventDefault();
  void importLog(offering);
}

function PasteWell({ text }: { text: string }): ReactNode {
  if (text.length > MOST_SHOWN) {
    return (
      <p className="note tone-neutral">
        The pasted text is kept, but its {plural(text.length, 'character')} are too many to show.{' '}
        <button type="button" className="link" onClick={() => usePastedLog.setState('')}>
          Discard it
        </button>
      </p>
    );
  }
  return (
    <textarea
      aria-label="Paste a log"
      placeholder="Or paste a request body here"
      className="paste-well"
      value={text}
      onChange={(event) => usePastedLog.setState(event.target.value)}
      onPaste={openPaste}
    />
  );
}

function Working({ stage, label, bytes, total }: Progress): ReactNode {
  return (
    <>
      <div className="import-progress">
        <p className="truncated" role="status">
          {stage === 'uploading' ? 'Copying' : 'Reading'} {label}…
        </p>
        <p className="hint">{total > 0 && `${formatBytes(bytes)} of ${formatBytes(total)}`}</p>
        <progress aria-label="Import" max={total || undefined} value={total > 0 ? bytes : undefined} />
      </div>
      <div className="dialog-actions">
        <CloseButton>Cancel</CloseButton>
      </div>
    </>
  );
}

function Imported({
  label,
  report: { sessions, problems },
}: {
  label: string;
  report: ImportReport;
}): ReactNode {
  return (
    <>
      <p className="prose" role="status">
        Imported {plural(sessions.length, 'session')} from {label}.
        {sessions.length > 1 && ' The first is open, and the others are in the sidebar.'}
      </p>
      <ProblemList label="Not imported" problems={problems} />
      <DialogEnd>Done</DialogEnd>
    </>
  );
}
