import { type ReactNode, useId, useState } from 'react';
import type { SessionListing } from '#shared/app/contract';
import { may } from '#shared/app/run-machine';
import { formatBytes, plural } from '#shared/format';
import { formatSize } from '#shared/geometry';
import { isSample } from '#shared/log/samples';
import { describeRebuilt } from '#shared/replay/rebuild';
import { compareWithLikeliest } from '../compare/open';
import { familyUnder, membersOf } from '../sessions/family';
import { SaveProfileDialog } from '../sessions/start/profiles';
import { FilesDialog } from '../stage/files/FilesDialog';
import { showDialog, useApp } from '../state/app';
import { deleteSession } from '../state/commands';
import { report, service } from '../state/link';
import { useLog } from '../state/log';
import { Dialog, DialogActions } from '../ui/Dialog';
import { Field, Problem, Switch, useSubmit } from '../ui/forms/fields';

export function SessionMenu({ session }: { session: SessionListing }): ReactNode {
  const menu = useId();
  const [bytes, setBytes] = useState<number>();
  const [dialog, setDialog] = useState<'rename' | 'folder' | 'profile' | 'close' | 'delete'>();
  // Also one that another process holds.
  const hasDesktop = session.hasDesktop || (session.state !== 'closed' && !session.readOnly);
  const closeDialog = (): void => setDialog(undefined);
  const isOwn = !isSample(session.id);
  const rebuilt = useLog((log) => log.conversation.events.findLast((event) => event.type === 'rebuilt'));
  function measure(): void {
    if (isOwn) report(service.call('measureSession', { session: session.id }).then(setBytes));
  }

  return (
    <>
      <button
        type="button"
        className="button menu-opener"
        aria-label="Manage session"
        popoverTarget={menu}
        onClick={measure}
      >
        ···
      </button>
      <div id={menu} className="menu floating" popover="auto">
        {isOwn && takesApproval(session) && <ApprovalSwitch session={session.id} />}
        <button type="button" onClick={() => compareWithLikeliest(session)}>
          Compare with…
        </button>
        {!session.leftOut && (
          <button type="button" onClick={() => showDialog('replay')}>
            Replay…
          </button>
        )}
        {isOwn && (
          <button type="button" onClick={() => setDialog('rename')}>
            Rename…
          </button>
        )}
        {/* A desktop that is shown here has Save files under it. */}
        {hasDesktop && !session.hasDesktop && (
          <button type="button" onClick={() => setDialog('folder')}>
            Save a folder…
          </button>
        )}
        {hasDesktop && (
          <button type="button" onClick={() => setDialog('profile')}>
            Save as profile…
          </button>
        )}
        {session.state === 'idle' && may(session, 'close') && (
          <button type="button" onClick={() => setDialog('close')}>
            Close desktop…
          </button>
        )}
        {isOwn && (
          <button type="button" className="refusal" onClick={() => setDialog('delete')}>
            Delete…
          </button>
        )}
        <footer className="hint">
          {!session.origin && <p>Screen of {formatSize(session.sandbox.size)}</p>}
          {isOwn && <p>{bytes === undefined ? 'Measuring…' : `${formatBytes(bytes)} on disk`}</p>}
          {rebuilt && <p>{describeRebuilt(rebuilt)}</p>}
        </footer>
      </div>
      {dialog === 'rename' && <RenameDialog session={session} onClose={closeDialog} />}
      {dialog === 'folder' && <FilesDialog session={session.id} initial="folder" onClose={closeDialog} />}
      {dialog === 'profile' && <SaveProfileDialog session={session.id} onClose={closeDialog} />}
      {dialog === 'close' && <CloseDialog session={session} onClose={closeDialog} />}
      {dialog === 'delete' && <DeleteDialog session={session} onClose={closeDialog} />}
    </>
  );
}

function takesApproval({ state, origin, leftOut, replay, awaitsTask }: SessionListing): boolean {
  return state !== 'closed' && !origin && !leftOut && !replay && !awaitsTask;
}

function ApprovalSwitch({ session }: { session: string }): ReactNode {
  const asks = useLog((log) => log.conversation.run.rules.approve);
  return (
    <Switch
      label="Ask before each action"
      on={asks}
      onChange={(approve) => report(service.call('applyRules', { session, rules: { approve } }))}
    />
  );
}

/** Cancel is the first control, so it has the focus and a stray Enter deletes nothing. */
function DeleteDialog({ session, onClose }: { session: SessionListing; onClose(): void }): ReactNode {
  const agents = useApp((app) => membersOf(familyUnder(session, app.sessions)).length - 1);
  const { submit, busy, problem } = useSubmit(() => deleteSession(session));
  return (
    <Dialog title="Delete this session?" onClose={onClose}>
      <form className="form" onSubmit={submit}>
        <strong className="truncated">{session.title}</strong>
        <p>
          Its log and screenshots are deleted for good
          {agents > 0 && `, with those of its ${plural(agents, 'child agent')}`}.
        </p>
        <Problem text={problem} />
        <DialogActions submit="Delete" busy={busy} destructive />
      </form>
    </Dialog>
  );
}

function CloseDialog({ session, onClose }: { session: SessionListing; onClose(): void }): ReactNode {
  const agents = useApp(
    (app) =>
      membersOf(familyUnder(session, app.sessions)).filter(
        ({ state }, place) => place > 0 && state !== 'closed',
      ).length,
  );
  const { submit, busy, problem } = useSubmit(async () => {
    await service.call('close', { session: session.id });
    onClose();
  });
  return (
    <Dialog title="Close this desktop?" onClose={onClose}>
      <form className="form" onSubmit={submit}>
        <p>
          Its files, downloads and open windows are lost for good
          {agents > 0 && `, with those of its ${plural(agents, 'child agent')}`}. To keep a file, cancel and
          choose “Save files” under the desktop.
        </p>
        <p className="hint">The conversation and its screenshots stay.</p>
        <Problem text={problem} />
        <DialogActions submit="Close desktop" busy={busy} destructive />
      </form>
    </Dialog>
  );
}

function RenameDialog({ session, onClose }: { session: SessionListing; onClose(): void }): ReactNode {
  const [title, setTitle] = useState(session.title);
  const { submit, busy, problem } = useSubmit(async () => {
    await service.call('rename', { session: session.id, title });
    onClose();
  });
  return (
    <Dialog title="Rename session" onClose={onClose}>
      <form className="form" onSubmit={submit}>
        <Field label="Name" hint="The model never sees it.">
          {(control) => (
            <input
              {...control}
              required
              value={title}
              onChange={(event) => setTitle(event.target.value)}
              onFocus={(event) => event.target.select()}
            />
          )}
        </Field>
        <Problem text={problem} />
        <DialogActions submit="Rename" busy={busy} />
      </form>
    </Dialog>
  );
}
