import type { ReactNode } from 'react';
import type { SessionListing } from '#shared/contract';
import { useLog } from '../state/log';
import { Screenshot } from '../ui/Screenshot';
import { useAwaitedMarks } from './awaited';
import { Notice } from './Notice';

/** Stands in for the live desktop, while it connects or where another process has it. */
export function LatestScreenshot({ session }: { session: SessionListing }): ReactNode {
  const marks = useAwaitedMarks(session);
  const view = useLog((log) => log.setup?.view);
  if (!session.screenshot || !view) return <Notice kind="loading" title="There is no screenshot yet." />;
  return (
    <Screenshot
      session={session.id}
      image={{ id: session.screenshot, ...view }}
      variant="full"
      label="The latest screenshot"
      marks={marks}
    />
  );
}
