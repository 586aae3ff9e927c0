import type { ReactNode } from 'react';
import type { SessionListing } from '#shared/app/contract';
import { choosePins, setPin } from '../state/commands';
import { useLog } from '../state/log';
import { Icon } from '../ui/Icon';
import { useTriedBudget } from './usePlans';

/** The pins that the controls hold. */
export function PinList({ session }: { session: SessionListing }): ReactNode {
  const applied = useLog((log) => log.conversation.budget);
  const { pins } = useTriedBudget() ?? applied;
  // Pins count from the task, and tiles from the first call by hand.
  const byHand = useLog((log) => log.conversation.lateTask?.start.images ?? 0);
  if (!pins?.length) return null;
  return (
    <div className="pin-list">
      <Icon name="pin" />
      <ul aria-label="Pinned images">
        {pins.map((pin) => (
          <li key={pin}>
            <button
              type="button"
              aria-label={`Unpin image ${byHand + pin}`}
              title={`Unpin image ${byHand + pin}`}
              onClick={() => setPin(session, pin, false)}
            >
              #{byHand + pin} ×
            </button>
          </li>
        ))}
      </ul>
      <button type="button" className="link" onClick={() => choosePins(session, [])}>
        Clear pins
      </button>
    </div>
  );
}
