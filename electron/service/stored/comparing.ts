import type { Params } from '#shared/app/contract';
import { compare, isMoreAlike } from '#shared/compare/compare';
import type { Compared } from '#shared/compare/figures';
import { type ShownComparison, withPictures } from '#shared/compare/shown';
import type { ModelOverrides } from '#shared/models/models';
import { lockHolder } from '../../store/lock';
import type { Library } from './library';
import { StoredSession } from './stored-session';

export async function toCompared({ conversation, model, models, folder }: StoredSession): Promise<Compared> {
  return { conversation, model, models, isHeld: Boolean(await lockHolder(folder)) };
}

/** Compares a session with the most alike of the others, holding one of their logs at a time. */
export async function compareWithClosest(
  library: Library,
  models: ModelOverrides,
  { session, others: [first, ...rest] }: Params<'compare'>,
): Promise<ShownComparison> {
  const read = async (id: string): Promise<Compared> =>
    toCompared(await StoredSession.read(library.folderOf(id), models));
  const ours = await read(session);
  const against = async (id: string): Promise<ShownComparison> => {
    const theirs = await read(id);
    const shown = withPictures(compare(ours, theirs), ours.conversation, theirs.conversation);
    // A folder that was copied has the id of its name, and not the one in its log.
    return { ...shown, a: { ...shown.a, session }, b: { ...shown.b, session: id } };
  };
  let closest = await against(first);
  for (const id of rest) {
    const next = await against(id);
    if (isMoreAlike(next, closest)) closest = next;
  }
  return closest;
}
