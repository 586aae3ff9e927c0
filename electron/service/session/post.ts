import { setTimeout as sleep } from 'node:timers/promises';
import { type Command, Inbox } from '../../store/inbox';
import { lockHolder } from '../../store/lock';

const DELIVERY_POLL_MS = 50;
const DELIVERY_TIMEOUT_MS = 10_000;

/** Resolves once the other process that holds a session has taken the command from its inbox. */
export async function post(
  folder: string,
  command: Command,
  whenAbandoned: () => Promise<void>,
): Promise<void> {
  const inbox = new Inbox(folder);
  const letter = await inbox.post(command);
  const deadline = Date.now() + DELIVERY_TIMEOUT_MS;
  while ((await inbox.letters()).includes(letter)) {
    if (Date.now() > deadline) {
      throw new Error(
        `Process ${await lockHolder(folder)} holds this session and does not answer. The command waits in its inbox. If that process is not Afterimage, delete the "lock" folder in ${folder}.`,
      );
    }
    await sleep(DELIVERY_POLL_MS);
    // The holder may have gone without reading it.
    if (!(await lockHolder(folder)) && (await inbox.letters()).includes(letter)) await whenAbandoned();
  }
}
