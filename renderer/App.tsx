import './app.css';
import type { ReactNode } from 'react';
import { Banners } from './Banners';
import { LogDrop } from './exchange/LogDrop';
import { OpenLogDialog } from './exchange/OpenLogDialog';
import { RecordDialog } from './exchange/RecordDialog';
import { MonitorPage } from './monitor/MonitorPage';
import { usePresenting } from './present/presenting';
import { SessionPage } from './SessionPage';
import { NewSessionDialog } from './sessions/NewSessionDialog';
import { Sidebar } from './sessions/Sidebar';
import { SettingsDialog } from './settings/SettingsDialog';
import { SetupPage } from './setup/SetupPage';
import { useApp } from './state/app';
import { useLog } from './state/log';
import { SweepsPage } from './sweeps/SweepsPage';
import { Boundary } from './ui/Boundary';

export function App(): ReactNode {
  const dialog = useApp((app) => app.dialog);
  const connecting = useApp((app) => app.link === 'connecting');
  const isPresenting = usePresenting(({ isOn }) => isOn);
  if (connecting) return null;
  return (
    <div className="app">
      <Sidebar inert={isPresenting} />
      <main>
        {!isPresenting && <Banners />}
        <Page />
      </main>
      {dialog === 'new-session' && <NewSessionDialog />}
      {dialog === 'settings' && <SettingsDialog />}
      {dialog === 'open-log' && <OpenLogDialog />}
      {dialog === 'record' && <RecordDialog />}
      <LogDrop />
    </div>
  );
}

function Page(): ReactNode {
  const id = useLog((log) => log.session);
  const session = useApp((app) => app.sessions.find((listed) => listed.id === id));
  const page = useApp((app) => app.page);
  if (page === 'monitor') return <MonitorPage />;
  if (page === 'sweeps') return <SweepsPage />;
  if (page === 'setup' || !id) return <SetupPage />;
  if (!session) return <p className="empty">This session is not on disk.</p>;
  return (
    <Boundary key={id}>
      <SessionPage session={session} />
    </Boundary>
  );
}
