import { type ReactNode, useState } from 'react';
import { askToNotify, canAskToNotify } from './permission';

/** For runs that were started elsewhere, so that nothing here has asked yet. */
export function NotifyButton(): ReactNode {
  const [canAsk, setCanAsk] = useState(canAskToNotify);
  if (!canAsk) return null;
  return (
    <button
      type="button"
      className="button"
      onClick={() => askToNotify().then(() => setCanAsk(canAskToNotify()))}
    >
      Notify me when a run ends
    </button>
  );
}
