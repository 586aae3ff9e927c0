import type { ReactNode } from 'react';
import type { SessionListing } from '#shared/app/contract';
import { may, type Order } from '#shared/app/run-machine';
import type { Outcome } from '#shared/log/events';
import { askToNotify } from '../notices/permission';
import { report, service } from '../state/link';
import { selectTurn } from '../state/selection';

/** The model had more to do. After any other outcome it takes a message to go on. */
const RESUMABLE: (Outcome | undefined)[] = ['stopped', 'limit', 'failed', 'interrupted'];

const CALLS = { take_over: 'takeOver', hand_back: 'handBack' } as const;

function give(order: Order, session: string): void {
  if (order === 'take_over') selectTurn(null);
  if (order === 'resume' || order === 'summarise') void askToNotify();
  const method = order === 'take_over' || order === 'hand_back' ? CALLS[order] : order;
  report(service.call(method, { session }));
}

/** Close desktop destroys files, so it is in the menu, where no click that was meant for Stop can land. */
export function Actions({ session }: { session: SessionListing }): ReactNode {
  const { id, outcome, verdict, paused } = session;
  const action = (label: string, order: Order, look: '' | 'primary' = ''): ReactNode =>
    may(session, order) && (
      <button
        type="button"
        className={`button ${look}`}
        // The button changes its meaning at once, so the second half of a double click must not count.
        onClick={({ detail }) => detail < 2 && give(order, id)}
      >
        {label}
      </button>
    );
  return (
    <>
      {verdict?.result === 'error' && action('Judge again', 'judge')}
      {action('Step', 'step')}
      {paused ? action('Resume', 'resume', 'primary') : action('Pause', 'pause')}
      {action('Stop', 'stop')}
      {session.awaitsTask
        ? action('Open desktop', 'resume')
        : RESUMABLE.includes(outcome) && action('Continue', 'resume')}
      {outcome === 'context_full' && action('Go on from a summary', 'summarise', 'primary')}
      {action('Take over', 'take_over') || action('Hand back', 'hand_back', 'primary')}
    </>
  );
}
