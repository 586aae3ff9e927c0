import { isDeepStrictEqual } from 'node:util';
import type { Settings } from '#shared/app/settings';
import { InputError } from '#shared/errors';
import { readReach } from '#shared/network/reach';
import { withNetworkLine } from '../../agent/prompts';
import type { Journal } from '../../store/journal';

export type Corrections = Partial<Pick<Settings, 'image' | 'network'>>;

const HAS_STARTED =
  'This session has had a desktop, so its image and network are fixed. Leave out --image and --network, or start a new session.';
const NEVER_PREPARED =
  "This task's desktop was never set up, and continuing would skip that. Run its task file again.";

/**
 * Gives a session that never had a desktop the settings as they are now, and then the corrections. The
 * settings never replace an image that was named for this session, and never turn its network on.
 */
export function correctSandbox(journal: Journal, settings: Settings, given: Corrections = {}): void {
  const { header, conversation } = journal;
  const { container, sandbox: before = header.sandbox } = conversation.run;
  const isGiven = given.image !== undefined || given.network !== undefined;
  if (container && isGiven) throw new InputError(HAS_STARTED);
  if (header.prepared && !header.fork && !header.noTask && conversation.turns.length === 0)
    throw new InputError(NEVER_PREPARED);
  if (container || header.replay || (header.parent && !isGiven)) return;

  const savedImage = conversation.run.savedImage && given.image === undefined;
  const image = (savedImage ? settings.image : (given.image ?? before.image)) || undefined;
  const { network } = readReach(
    { network: given.network, allow: before.allow },
    before.network && settings.network,
  );
  // Another image is the answer to the requirements, so they stand.
  const { requires } = given.image === undefined ? settings : before;
  if (isDeepStrictEqual([image, network, requires], [before.image, before.network, before.requires])) return;

  journal.append({ type: 'sandbox', sandbox: { ...before, image, network, requires }, savedImage });
  const whose = given.image === undefined ? 'the requirements in the settings' : 'the same requirements';
  const text = `Trying again with ${image ?? 'the default image'}, network ${network ? 'on' : 'off'}, and ${whose}.`;
  journal.append({ type: 'notice', level: 'info', text });
  const setup = withNetworkLine(conversation.next.envelope.setup, { ...before, network });
  if (setup) journal.append(setup);
}
