import type { ReactNode } from 'react';
import type { SessionListing } from '#shared/contract';
import { ContextPanel } from './context/ContextPanel';
import { FindingBar } from './exchange/FindingBar';
import { ExportDialog } from './export/ExportDialog';
import { Header } from './header/Header';
import { Present } from './present/Present';
import { usePresenting } from './present/presenting';
import { ReplayBar } from './replay/ReplayBar';
import { ReplayDialog } from './replay/ReplayDialog';
import { Stage } from './stage/Stage';
import { closeDialog, useApp } from './state/app';
import { useLog } from './state/log';
import { Transcript } from './transcript/Transcript';

export function SessionPage({ session }: { session: SessionListing }): ReactNode {
  const loaded = useLog((log) => log.version > 0);
  const dialog = useApp((app) => app.dialog);
  const isPresenting = usePresenting(({ isOn }) => isOn);
  if (isPresenting && loaded) return <Present session={session} />;
  return (
    <div className="session-page">
      <Header session={session} />
      {loaded && (
        <>
          {session.origin && <FindingBar />}
          <ReplayBar session={session} />
          <Stage session={session} />
          <Transcript session={session} />
          <ContextPanel session={session} />
        </>
      )}
      {dialog === 'export' && <ExportDialog session={session} onClose={closeDialog} />}
      {dialog === 'replay' && <ReplayDialog session={session} onClose={closeDialog} />}
    </div>
  );
}
