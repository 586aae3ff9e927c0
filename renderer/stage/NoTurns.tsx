import type { ReactNode } from 'react';
import type { SessionListing } from '#shared/contract';
import { useConversation } from '../state/log';
import { Notice } from './Notice';

export function NoTurns({ session: { state, outcome } }: { session: SessionListing }): ReactNode {
  const end = useConversation().prologue.findLast((remark) => remark.type === 'run_ended');
  if (state === 'running') return <Notice kind="loading" title="Waiting for the first request…" />;
  if (outcome === 'failed') {
    return (
      <Notice kind="error" title="The session did not start">
        <p>{end?.reason}</p>
      </Notice>
    );
  }
  return (
    <Notice kind="empty" title="Nothing to show">
      <p>This session has no desktop and no screenshots.</p>
    </Notice>
  );
}
