import '../../app.css';
import './page.css';
import { type ReactNode, useState } from 'react';
import type { SessionListing } from '#shared/app/contract';
import { PAGE_LICENCES } from '#shared/app/export';
import { embeddedPair, embeddedText } from '../../host/embedded';
import icon from '../../host/icon.svg';
import { usePresenting } from '../../present/presenting';
import { SessionPage } from '../../SessionPage';
import { useApp } from '../../state/app';
import { openSession } from '../../state/link';
import { useLog } from '../../state/log';
import { Dialog, DialogEnd } from '../../ui/Dialog';
import { Problem } from '../../ui/forms/fields';
import { Boundary } from '../../ui/PaneState';

const DATE = new Intl.DateTimeFormat('en', { dateStyle: 'medium' });

/** The window's session page, with a footer in place of the rest of the app. */
export function ExportedPage(): ReactNode {
  const id = useLog((log) => log.session);
  const session = useApp((app) => app.sessions.find((listed) => listed.id === id));
  const alert = useApp((app) => app.alert);
  const isPresenting = usePresenting(({ isOn }) => isOn);
  return (
    <div className="exported">
      <title>{session ? `${session.title} · Afterimage` : 'Afterimage'}</title>
      <main>
        <Problem text={alert} />
        {session && (
          <Boundary key={id}>
            <SessionPage session={session} />
          </Boundary>
        )}
      </main>
      {session && !isPresenting && <Footer session={session} />}
    </div>
  );
}

function dateOf({ origin, createdAt, recordedAt }: SessionListing): string {
  const isUndated = origin?.via === 'import' && recordedAt === undefined;
  return `${isUndated ? 'Imported' : 'Recorded'} ${DATE.format(recordedAt ?? createdAt)}`;
}

function roleOf(id: string, index: number): string {
  const place = embeddedPair().indexOf(id);
  if (place >= 0) return place === 0 ? 'First run' : 'Second run';
  return index === 0 ? 'Main agent' : `Child ${index}`;
}

function Footer({ session }: { session: SessionListing }): ReactNode {
  const sessions = useApp((app) => app.sessions);
  const [showsLicences, setShowsLicences] = useState(false);
  return (
    <footer className="hint">
      <img src={icon} alt="" />
      <p className="truncated">
        <strong>Afterimage</strong> · {dateOf(session)} ·{' '}
        {session.leftOut?.includes('screenshots')
          ? 'The figures are those of the original screenshots.'
          : 'Pictures may be reduced. The figures are those of the originals.'}
      </p>
      {sessions.length > 1 && (
        <select
          aria-label={embeddedPair().length > 0 ? 'Session' : 'Agent'}
          value={session.id}
          onChange={({ target }) => openSession(target.value)}
        >
          {sessions.map(({ id, title }, index) => (
            <option key={id} value={id}>
              {roleOf(id, index)}: {title.slice(0, 80)}
            </option>
          ))}
        </select>
      )}
      <button type="button" className="link" onClick={() => setShowsLicences(true)}>
        Licences
      </button>
      {showsLicences && (
        <Dialog title="Licences" className="licences" onClose={() => setShowsLicences(false)}>
          {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard has to reach it */}
          <pre tabIndex={0}>{embeddedText(PAGE_LICENCES)}</pre>
          <DialogEnd>Close</DialogEnd>
        </Dialog>
      )}
    </footer>
  );
}
