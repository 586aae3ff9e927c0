import { departs } from '#shared/replay/rebuild';
import type { HeldSession } from '../service/session/held-session';
import { note } from './output';
import { canAsk, confirm } from './questions';

export interface DepartureFlags {
  yes?: boolean;
  stopOnDeparture?: boolean;
}

async function mayGoOn(session: HeldSession, { yes, stopOnDeparture }: DepartureFlags): Promise<boolean> {
  if (stopOnDeparture) return false;
  return yes || !canAsk() || confirm('Nothing has been spent yet. Go on from this desktop?', session.ending);
}

/** A fork pauses when its rebuilt desktop departs from the recording. This shows the pictures, and decides. */
export function attendToDeparture(session: HeldSession, flags: DepartureFlags): void {
  const { journal } = session;
  journal.onEvent((event) => {
    if (event.type !== 'rebuilt' || !departs(event)) return;
    if (event.difference) {
      note(`  Recorded: ${journal.images.pathOf(event.difference.recorded)}`);
      note(`  Rebuilt:  ${journal.images.pathOf(event.difference.replayed)}`);
    }
    void mayGoOn(session, flags).then((goesOn) => {
      if (session.gate.phase !== 'paused') return;
      note(goesOn ? 'Going on. The model is told of the difference.' : 'Stopping. Nothing was spent.');
      session.handle({ type: goesOn ? 'resume' : 'stop' });
    });
  });
}
