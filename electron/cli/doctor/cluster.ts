import { messageOf } from '#shared/errors';
import { requireImage } from '../../sandbox/errors';
import { createDesktop, removeDesktop } from '../../sandbox/lifecycle';
import { parting } from '../../sandbox/waiting';
import { callerFor } from '../../service/engine/desktops';
import { loadSettings } from '../../store/settings';
import { noteActivity } from '../progress';
import type { Diagnosis, Subject } from './diagnosis';

/** Only a real pod shows that the image can be pulled and that the namespace admits it. Gives the image. */
async function tryPod({ home, chosen, engine, engineProblem }: Subject, network: boolean): Promise<string> {
  if (!engine) throw engineProblem;
  const { image, size } = await loadSettings(home, chosen);
  requireImage(engine, image);
  const caller = callerFor({ onActivity: noteActivity });
  const id = await createDesktop(engine, { image, size, network, session: 'doctor' }, caller);
  await removeDesktop(engine, id, parting(caller));
  return image;
}

export async function checkPod(subject: Subject): Promise<Diagnosis> {
  const image = await tryPod(subject, true);
  return { status: 'ok', message: `A pod of ${image} starts. \`afterimage sandbox check\` looks inside it.` };
}

/** A warning, since sessions with a network do without it. */
export function checkIsolation(subject: Subject): Promise<Diagnosis> {
  return tryPod(subject, false).then(
    () => ({ status: 'ok', message: 'A pod with the network off is cut off.' }),
    (error: unknown) => ({
      status: 'warning',
      message: `Network off could not be proved, and a session that asks for it needs that proof. ${messageOf(error)}`,
    }),
  );
}
