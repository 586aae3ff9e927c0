import type { ReactNode } from 'react';
import type { SessionListing } from '#shared/app/contract';
import { ContextPanel } from './context/ContextPanel';
import { ExportDialog } from './export/ExportDialog';
import { FindPane } from './find/FindPane';
import { useFind } from './find/open';
import { ForkBar } from './fork/ForkBar';
import { ForkDialog } from './fork/ForkDialog';
import { Header } from './header/Header';
import { Splitter } from './layout/Splitter';
import { FindingBar } from './other-agents/finding/FindingBar';
import { Present } from './present/Present';
import { usePresenting } from './present/presenting';
import { ReplayBar } from './replay/ReplayBar';
import { ReplayDialog } from './replay/ReplayDialog';
import { Stage } from './stage/Stage';
import { closeDialog, useApp } from './state/app';
import { isLive } from './state/commands';
import { watch } from './state/link';
import { useLog } from './state/log';
import { Transcript } from './transcript/Transcript';
import { Boundary, Failure, Loading } from './ui/PaneState';

export function SessionPage({ session }: { session: SessionListing }): ReactNode {
  const loaded = useLog((log) => log.version > 0);
  const dialog = useApp((app) => app.dialog);
  const isPresenting = usePresenting(({ isOn }) => isOn);
  if (isPresenting && loaded) return <Present session={session} />;
  return (
    <div className={session.hasDesktop || isLive(session) ? 'session-page live' : 'session-page'}>
      <Header session={session} />
      {loaded ? <Panes session={session} /> : <Unread session={session.id} />}
      {loaded && dialog === 'export' && <ExportDialog session={session} onClose={closeDialog} />}
      {loaded && <ForkDialog session={session} />}
      {loaded && dialog === 'replay' && <ReplayDialog session={session} onClose={closeDialog} />}
    </div>
  );
}

function Panes({ session }: { session: SessionListing }): ReactNode {
  const isFinding = useFind(({ isOpen }) => isOpen);
  return (
    <>
      <Boundary name="The finding" area="finding">
        {session.origin && <FindingBar />}
        <ReplayBar session={session} />
        <ForkBar session={session} />
      </Boundary>
      <Boundary name="The desktop" area="stage">
        <Stage session={session} />
      </Boundary>
      <Boundary name="Find" area="stage">
        {isFinding && <FindPane session={session} />}
      </Boundary>
      {/* Ahead of the transcript, whose every turn is a stop for the Tab key. */}
      <Splitter pane="context" />
      <Boundary name="The context panel" area="context">
        <ContextPanel session={session} />
      </Boundary>
      <Splitter pane="transcript" />
      <Boundary name="The transcript" area="transcript">
        <Transcript session={session} />
      </Boundary>
    </>
  );
}

function Unread({ session }: { session: string }): ReactNode {
  const failure = useLog((log) => log.failure);
  return (
    <div className="unread">
      {failure ? (
        <Failure title="The log cannot be read" action={{ label: 'Try again', run: () => watch(session) }}>
          {failure}
        </Failure>
      ) : (
        <Loading>Reading the log…</Loading>
      )}
    </div>
  );
}
