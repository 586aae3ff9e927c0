import './app.css';
import { type ReactNode, useEffect, useLayoutEffect } from 'react';
import { Banners } from './Banners';
import { listenForKeys } from './commands/keyboard';
import { ShortcutsDialog } from './commands/ShortcutsDialog';
import { ComparePage } from './compare/ComparePage';
import { Splitter } from './layout/Splitter';
import { MonitorPage } from './monitor/MonitorPage';
import { watchForNotices } from './notices/notify';
import { LogDrop } from './other-agents/LogDrop';
import { OpenLogDialog } from './other-agents/OpenLogDialog';
import { RecordDialog } from './other-agents/RecordDialog';
import { usePresenting } from './present/presenting';
import { SessionPage } from './SessionPage';
import { NewSessionDialog } from './sessions/NewSessionDialog';
import { Sidebar } from './sessions/Sidebar';
import { SettingsDialog } from './settings/SettingsDialog';
import { SetupPage } from './setup/SetupPage';
import { useApp } from './state/app';
import { firstSession, openSession } from './state/link';
import { useLog } from './state/log';
import { SweepsPage } from './sweeps/SweepsPage';
import { offerTour } from './tour/progress';
import { Tour } from './tour/Tour';
import { Boundary, Empty, Failure, Loading } from './ui/PaneState';

export function App(): ReactNode {
  const connecting = useApp((app) => app.link === 'connecting');
  return connecting ? <Connecting /> : <Workspace />;
}

function Connecting(): ReactNode {
  const problem = useApp((app) => app.alert);
  return (
    <main className="connecting">
      {problem ? (
        <Failure title="Afterimage cannot open" action={{ label: 'Try again', run: () => location.reload() }}>
          {problem}
        </Failure>
      ) : (
        <Loading>Opening Afterimage…</Loading>
      )}
    </main>
  );
}

function Workspace(): ReactNode {
  const dialog = useApp((app) => app.dialog);
  const page = useApp((app) => app.page);
  const session = useLog((log) => log.session);
  const isPresenting = usePresenting(({ isOn }) => isOn);
  useLayoutEffect(offerTour, []);
  useEffect(listenForKeys, []);
  useEffect(watchForNotices, []);
  return (
    <div className="app">
      <Boundary name="The list" area="sidebar">
        <Sidebar inert={isPresenting} />
      </Boundary>
      {!isPresenting && <Splitter pane="sidebar" />}
      <main id="page" tabIndex={-1}>
        {!isPresenting && <Banners />}
        {!isPresenting && <Tour />}
        <Boundary key={`${page} ${session}`}>
          <Page />
        </Boundary>
      </main>
      {dialog === 'new-session' && <NewSessionDialog />}
      {dialog === 'settings' && <SettingsDialog />}
      {dialog === 'open-log' && <OpenLogDialog />}
      {dialog === 'record' && <RecordDialog />}
      {dialog === 'shortcuts' && <ShortcutsDialog />}
      <LogDrop />
    </div>
  );
}

function Page(): ReactNode {
  const id = useLog((log) => log.session);
  const session = useApp((app) => app.sessions.find((listed) => listed.id === id));
  const page = useApp((app) => app.page);
  if (page === 'monitor') return <MonitorPage />;
  if (page === 'compare') return <ComparePage />;
  if (page === 'sweeps') return <SweepsPage />;
  if (page === 'setup' || !id) return <SetupPage />;
  return session ? <SessionPage session={session} /> : <MissingSession />;
}

function MissingSession(): ReactNode {
  const other = useApp((app) => firstSession(app.sessions));
  return (
    <Empty
      title="This session is gone"
      action={other ? { label: 'Open another', run: () => openSession(other) } : undefined}
    >
      Its folder was deleted or moved, or its log can no longer be read.
    </Empty>
  );
}
