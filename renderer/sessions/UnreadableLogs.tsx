import { type ReactNode, useEffect, useState } from 'react';
import { plural } from '#shared/format';
import { useApp } from '../state/app';
import { service } from '../state/link';
import { Dialog, DialogEnd } from '../ui/Dialog';
import { Problem } from '../ui/forms/fields';

/** Logs that are in the data folder but not in the list, which would otherwise just seem to be lost. */
export function UnreadableLogs(): ReactNode {
  const listed = useApp((app) => app.sessions.length);
  const [problems, setProblems] = useState<string[]>([]);
  const [isOpen, setOpen] = useState(false);
  // A log that breaks, or is mended, changes the count.
  useEffect(() => {
    // A lost link has a banner of its own.
    service.call('listUnreadable', {}).then(setProblems, () => {});
  }, [listed]);

  if (problems.length === 0) return null;
  const title = `${plural(problems.length, 'log')} cannot be read`;
  return (
    <>
      <button type="button" className="note tone-warning" onClick={() => setOpen(true)}>
        {title}
      </button>
      {isOpen && (
        <Dialog title={title} onClose={() => setOpen(false)}>
          <Problem text={problems.join('\n\n')} />
          <DialogEnd>Close</DialogEnd>
        </Dialog>
      )}
    </>
  );
}
