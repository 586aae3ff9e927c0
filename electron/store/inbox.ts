import { randomUUID } from 'node:crypto';
import { readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { Image } from '#shared/log/content';
import { Budget } from '#shared/log/options';
import { Rules } from '#shared/log/rules';
import { ifMissing, namesIn, writeInSession } from './files';
import { parseJson } from './json';
import { lockHolder } from './lock';

const DELIVERY_POLL_MS = 50;
const DELIVERY_TIMEOUT_MS = 10_000;

/** What anyone can ask of the process that holds a session. */
export const Command = z.discriminatedUnion('type', [
  /** The sender has put the files of its `images` in the session's folder. */
  z.object({
    type: z.literal('send'),
    text: z.string(),
    images: z.array(Image).optional(),
    from: z.literal('agent').optional(),
  }),
  /** Like `send`, but it starts no run. */
  z.object({ type: z.literal('tell'), text: z.string(), from: z.enum(['app', 'agent']) }),
  z.object({ type: z.literal('rules'), rules: Rules.partial() }),
  z.object({ type: z.literal('allow'), host: z.string() }),
  z.object({ type: z.literal('rename'), title: z.string() }),
  z.object({ type: z.literal('approve'), call: z.string(), allowed: z.boolean() }),
  /** `off` is for a recording, whose requests then pass unchanged. */
  z.object({ type: z.literal('budget'), budget: Budget.partial(), off: z.boolean().optional() }),
  z.object({
    type: z.enum([
      'resume',
      'pause',
      'step',
      'summarise',
      'judge',
      'stop',
      'close',
      'take_over',
      'hand_back',
    ]),
  }),
]);
export type Command = z.infer<typeof Command>;

let sent = 0;

/** Commands from other processes, one owner-only file each, named so that they sort by time. */
export class Inbox {
  private readonly folder: string;

  constructor(private readonly sessionFolder: string) {
    this.folder = join(sessionFolder, 'inbox');
  }

  /** Resolves once the other process that holds the session has taken the command. */
  async send(command: Command, whenAbandoned: () => Promise<void>): Promise<void> {
    const { sessionFolder } = this;
    const letter = `${Date.now()}-${String(sent++).padStart(9, '0')}-${randomUUID()}.json`;
    await writeInSession(join(this.folder, letter), JSON.stringify(command));
    const isWaiting = async (): Promise<boolean> => (await this.letters()).includes(letter);
    const deadline = Date.now() + DELIVERY_TIMEOUT_MS;
    while (await isWaiting()) {
      if (Date.now() > deadline) {
        throw new Error(
          `Process ${await lockHolder(sessionFolder)} holds this session and does not answer. The command waits in its inbox. If that process is not Afterimage, delete the "lock" folder in ${sessionFolder}.`,
        );
      }
      await sleep(DELIVERY_POLL_MS);
      // The holder may have gone without reading it.
      if (!(await lockHolder(sessionFolder)) && (await isWaiting())) await whenAbandoned();
    }
  }

  /**
   * A letter goes only after it is taken, so a crash can repeat it but never lose it. When `take`
   * returns false, that letter and those after it stay.
   */
  async drain(take: (command: Command, letter: string) => boolean): Promise<void> {
    for (const letter of await this.letters()) {
      const path = join(this.folder, letter);
      const command = Command.safeParse(parseJson((await readFile(path, 'utf8').catch(ifMissing)) ?? ''));
      if (command.success && !take(command.data, letter)) return;
      await rm(path, { force: true });
    }
  }

  private async letters(): Promise<string[]> {
    return (await namesIn(this.folder)).filter((name) => name.endsWith('.json'));
  }
}
