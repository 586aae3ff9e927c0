import { type ReactNode, useEffect } from 'react';
import { NO_KEY } from '#shared/models/providers';
import { useUnseenApproval } from './sessions/approvals';
import { missingFrom, showAlert, showSetup, useApp, useLacksKey } from './state/app';
import { checkReadiness, openSession } from './state/link';
import { useLog } from './state/log';
import { useTour } from './tour/progress';

/** Takes down what was said about a missing key once there is one, which another tab may have entered. */
function useKeyWatch(): void {
  const hasKey = useApp(({ readiness }) => Boolean(readiness?.key.anthropic));
  const lacksKey = useLacksKey();
  useEffect(() => {
    if (hasKey && useApp.getState().alert?.includes(NO_KEY)) showAlert(undefined);
  }, [hasKey]);
  useEffect(() => {
    if (!lacksKey) return undefined;
    // A lost link has a banner of its own.
    const lookAgain = (): void => void checkReadiness().catch(() => {});
    window.addEventListener('focus', lookAgain);
    return () => window.removeEventListener('focus', lookAgain);
  }, [lacksKey]);
}

export function Banners(): ReactNode {
  useKeyWatch();
  const lost = useApp((app) => app.link === 'lost');
  const alert = useApp((app) => app.alert);
  const waiting = useUnseenApproval();
  // Someone who came to look at another agent needs neither, and a desktop asks for a key with its task.
  const needsNothing = useLog((log) => log.origin !== undefined || log.conversation.run.awaitsTask);
  const isTouring = useTour(({ at }) => at !== undefined);
  const missing = useApp(({ page, readiness }) =>
    page === 'setup' || (page === 'session' && needsNothing) ? '' : missingFrom(readiness).join(' and '),
  );
  return (
    <>
      {lost && (
        <div className="banner tone-warning" role="alert">
          The link to Afterimage is lost. Reconnecting… If it was restarted, open the address that it printed.
        </div>
      )}
      {alert && (
        <div className="banner tone-error" role="alert">
          <span>{alert}</span>
          <button type="button" className="button small" onClick={() => showAlert(undefined)}>
            Dismiss
          </button>
        </div>
      )}
      {waiting && !lost && (
        <div className="banner tone-warning" role="alert">
          <span className="truncated">An action waits for your approval in: {waiting.title}</span>
          <button type="button" className="button small" onClick={() => openSession(waiting.id)}>
            Show
          </button>
        </div>
      )}
      {missing && !isTouring && (
        <div className="banner tone-accent">
          <span>
            To run tasks of your own, Afterimage needs {missing}. Recorded sessions work as they are.
          </span>
          <button type="button" className="button small" onClick={showSetup}>
            Set up
          </button>
        </div>
      )}
    </>
  );
}
