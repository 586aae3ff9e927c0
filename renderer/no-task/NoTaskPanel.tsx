import './no-task.css';
import { type ReactNode, useState } from 'react';
import type { SessionListing } from '#shared/app/contract';
import { KeyForm } from '../settings/KeyForm';
import { showSettings, useApp, useLacksKey } from '../state/app';
import { Composer } from '../transcript/Composer';
import { Segments } from '../ui/forms/fields';
import { CallForm } from './CallForm';

const MODES = [
  ['task', 'Give a task'],
  ['call', 'Call a tool'],
] as const;

/** Stands in the composer's place until a desktop has its task. */
export function NoTaskPanel({ session }: { session: SessionListing }): ReactNode {
  const lacksKey = useLacksKey();
  const [chosen, setMode] = useState<'task' | 'call'>();
  const mode = chosen ?? (lacksKey && session.state !== 'closed' ? 'call' : 'task');
  return (
    <div className="no-task">
      <Segments
        label="What to do on this desktop"
        choices={MODES}
        value={mode}
        onChange={(picked) => setMode(picked)}
      />
      {mode === 'call' && <CallForm session={session} />}
      {mode === 'task' && lacksKey && <KeyRequest />}
      {mode === 'task' && <Composer session={session} />}
    </div>
  );
}

function KeyRequest(): ReactNode {
  const status = useApp((app) => app.readiness?.key);
  const [typed, setTyped] = useState('');
  return (
    <>
      <p>
        A task needs a key, or{' '}
        <button type="button" className="link" onClick={showSettings}>
          another provider
        </button>
        .
      </p>
      {status && <KeyForm status={status} typed={typed} onType={setTyped} />}
    </>
  );
}
