import type { ReactNode } from 'react';
import type { SessionListing } from '#shared/contract';
import { useLog } from '../state/log';
import { Screenshot } from '../ui/Screenshot';
import { useAwaitedMarks } from './awaited';

/** Stands in for the live desktop, which only the process that runs the session can show. */
export function LatestScreen({ session }: { session: SessionListing }): ReactNode {
  const marks = useAwaitedMarks(session);
  const view = useLog((log) => log.setup?.view);
  return (
    <>
      <div className="stage-screen">
        {session.screenshot && view ? (
          <Screenshot
            session={session.id}
            image={{ id: session.screenshot, ...view }}
            variant="full"
            label="The latest screenshot"
            marks={marks}
          />
        ) : (
          <p className="empty">There is no screenshot yet.</p>
        )}
      </div>
      <div className="stage-caption">The latest screenshot · another process has the desktop</div>
    </>
  );
}
