import './export.css';
import { type ReactNode, useState } from 'react';
import type { Params, SessionListing } from '#shared/app/contract';
import type { ExportKind } from '#shared/app/export';
import { formatBytes, formatCount, oneLine } from '#shared/format';
import { Omission } from '#shared/log/left-out';
import { useRelatedRuns } from '../compare/related';
import { CloseButton, Dialog, DialogActions } from '../ui/Dialog';
import { Problem, Segments, Switch, useSubmit } from '../ui/forms/fields';
import { type Exported, useExport } from './useExport';

const KINDS = [
  ['html', 'Web page (.html)'],
  ['zip', 'Archive (.zip)'],
] as const;

interface ExportDialogProps {
  session: SessionListing;
  onClose(): void;
}

export function ExportDialog({ session, onClose }: ExportDialogProps): ReactNode {
  const [kind, setKind] = useState<ExportKind>('html');
  const [leaveOut, setLeaveOut] = useState<Omission[]>([]);
  const related = useRelatedRuns(session);
  const [chosen, setChosen] = useState<string>();
  const compareWith = kind === 'html' ? chosen : undefined;
  const { start, progress, exported } = useExport();
  // What the session lacks already is left out of the second run too, as the switches show.
  const gone = session.leftOut ?? [];
  const wish: Wish = { kind, leaveOut: [...gone, ...leaveOut] };
  const { submit, busy, problem } = useSubmit(() =>
    start(
      compareWith ? { ...wish, session: session.id, compareWith } : { session: session.id, kind, leaveOut },
    ),
  );
  const choose = (omission: Omission, on: boolean): void =>
    setLeaveOut(on ? [...leaveOut, omission] : leaveOut.filter((each) => each !== omission));

  return (
    <Dialog title="Export session" className="export" onClose={onClose}>
      {exported ? (
        <Done exported={exported} />
      ) : (
        <form className="form" onSubmit={submit}>
          <fieldset disabled={busy}>
            <Segments<ExportKind> label="Kind of file" choices={KINDS} value={kind} onChange={setKind} />
            <p className="hint">{describeKind(wish)}</p>
          </fieldset>
          {kind === 'html' && related.length > 0 && (
            <fieldset disabled={busy}>
              <select
                aria-label="Second run"
                value={chosen ?? ''}
                onChange={({ target }) => setChosen(target.value || undefined)}
              >
                <option value="">This run only</option>
                {related.map(({ session: { id, title }, role }) => (
                  <option key={id} value={id}>
                    With {role}: {oneLine(title, 50)}
                  </option>
                ))}
              </select>
              <p className="hint">
                {chosen
                  ? 'The file holds both sessions, and Present compares them. What you leave out is left out of both.'
                  : 'Add a second run, and Present can compare the two.'}
              </p>
            </fieldset>
          )}
          {Omission.options.map((omission) => (
            <fieldset key={omission} disabled={busy || gone.includes(omission)}>
              <Switch
                label={`Leave out ${omission}`}
                on={wish.leaveOut.includes(omission)}
                onChange={(on) => choose(omission, on)}
              />
              <p className="hint">{describeOmission(omission, wish)}</p>
            </fieldset>
          ))}
          <p className="note tone-neutral">
            Bytes, tokens and cost stay as they were. Child agents come along. Your API key, container ids and
            the paths of Afterimage’s files never do.
            {session.state === 'running' && ' The session is running: the file has what has happened so far.'}
          </p>
          {busy && (
            <label className="export-progress hint">
              <progress value={progress?.total ? progress.done : undefined} max={progress?.total} />
              {progress?.total
                ? `Picture ${formatCount(progress.done)} of ${formatCount(progress.total)}`
                : 'Reading the session…'}
            </label>
          )}
          <Problem text={problem} />
          <DialogActions submit="Export" busy={busy} />
        </form>
      )}
    </Dialog>
  );
}

/** The button that had the focus has just gone. */
function focusButton(actions: HTMLElement | null): void {
  actions?.querySelector('button')?.focus();
}

function Done({ exported: { name, bytes, problems } }: { exported: Exported }): ReactNode {
  return (
    <>
      <p role="status">
        <strong>{name}</strong> ({formatBytes(bytes)}) is ready, and its download has started.
      </p>
      {problems.length > 0 && <p className="note tone-warning">{problems.join('\n')}</p>}
      <div ref={focusButton} className="dialog-actions">
        <CloseButton primary>Done</CloseButton>
      </div>
    </>
  );
}

type Wish = Omit<Params<'offerExport'>, 'session'>;

function describeKind({ kind, leaveOut }: Wish): string {
  if (kind === 'html')
    return 'One file that opens in a browser, offline, with playback and the slider. Pictures are reduced so that 50 turns stay under 10 MB.';
  return leaveOut.length > 0
    ? 'The log, for another Afterimage to import. With something left out, it can be read there but not continued or replayed.'
    : 'The log and the original pictures, for another Afterimage to import whole. It can be as large as the session is on disk.';
}

function describeOmission(omission: Omission, { leaveOut }: Wish): string {
  const isLeftOut = leaveOut.includes(omission);
  if (omission === 'screenshots') {
    if (isLeftOut)
      return 'The file has no pixels. A blank tile stands for each screenshot, zoom, diff and attachment.';
    return leaveOut.includes('text')
      ? 'The file has every screenshot and attachment, so text on the screen can still be read.'
      : 'The file has every screenshot and attachment, even those that were elided.';
  }
  return isLeftOut
    ? 'The file has no task, messages, thinking, typed text, output or system prompt. The kind of each action, and where it pointed, stay.'
    : 'The file has the task, messages, thinking, the system prompt, tool output and all that was typed, passwords included.';
}
