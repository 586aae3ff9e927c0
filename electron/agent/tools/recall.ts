import { z } from 'zod';
import type { Image } from '#shared/log/content';
import type { Conversation } from '#shared/log/conversation';
import type { ImageEntry } from '#shared/log/history';
import { PROVIDERS } from '#shared/models/providers';
import { isHeavierThan } from '#shared/plan/oversized';
import { UnreadableImage } from '../../store/content/images';
import type { Journal } from '../../store/journal';
import { type Tool, ToolError } from './tool';

const NAME = 'recall_image';
const DESCRIPTION =
  'Shows you an earlier image again, by the number in its placeholder. It is an old picture, not the current ' +
  'screen, and nothing happens on the desktop. You are sent only a few images, the newest first, and it counts as ' +
  'one: if it comes back as a placeholder, ask again with no other call in your reply.';

const Input = z.object({ image: z.int() });
const INPUT_SCHEMA = {
  type: 'object',
  properties: { image: { type: 'integer', minimum: 1, description: 'The number in the placeholder.' } },
  required: ['image'],
};

const KINDS: Record<Image['kind'], string> = {
  screenshot: 'screenshot',
  zoom: 'zoom',
  diff: 'picture of a change',
  recall: 'picture',
  attachment: 'attachment',
  file: 'picture from a file',
};

/** Only the images that the last request knew of have settled numbers: a result goes ahead of a waiting message. */
function entryNamed(input: unknown, { history, turns, lateTask }: Conversation): ImageEntry {
  const last = turns.at(-1)?.extent.images ?? 0;
  // The model is never shown what calls by hand returned.
  const first = (lateTask?.start.images ?? 0) + 1;
  if (last < first)
    throw new ToolError('There is no earlier image yet. Take a screenshot to see the screen.');
  const number = Input.safeParse(input).data?.image;
  const entry = number !== undefined && number >= first && number <= last ? history.image(number) : undefined;
  if (entry) return history.image(entry.original ?? entry.number) ?? entry;
  const problem =
    number === undefined ? '"image" must be a whole number, without quotes' : `There is no image ${number}`;
  throw new ToolError(`${problem}. Call again with the number in a placeholder, from ${first} to ${last}.`);
}

/** Why the image cannot be sent, if it cannot. Its file is read now, while the model can still be told. */
async function lossOf(journal: Journal, image: Image): Promise<string | undefined> {
  if (image.absence) return 'the log never had its pixels';
  const { history, next } = journal.conversation;
  const { name, maxImageBytes } = PROVIDERS[next.envelope.setup.provider ?? 'anthropic'];
  if (isHeavierThan({ image }, maxImageBytes)) return `it is too large for ${name}`;
  const known = history.lossOf(image);
  if (known) return known.reason;
  try {
    await journal.images.read(image.ref);
    return undefined;
  } catch (error) {
    if (!(error instanceof UnreadableImage)) throw error;
    journal.append({ type: 'image_lost', id: image.ref.id, reason: error.message });
    return error.message;
  }
}

export const recallImage: Tool = {
  name: NAME,
  declare: () => ({ definition: { name: NAME, description: DESCRIPTION, input_schema: INPUT_SCHEMA } }),
  async run(call, { archive: journal }) {
    if (!journal) throw new ToolError('Recall is off in this session. Find what you need on the desktop.');
    if (journal.conversation.budget.keep === 0)
      throw new ToolError('The user has turned images off, so none can reach you. Work without it.');
    const { number, image } = entryNamed(call.input, journal.conversation);
    const loss = await lossOf(journal, image);
    if (loss)
      throw new ToolError(`Image ${number} is lost: ${loss}. Recall another, or look on the desktop again.`);
    return {
      text: `Image ${number}, recalled. This is an old ${KINDS[image.kind]}, not the current screen: do not aim clicks by it.`,
      // Without its `change`, which is about the screenshot before the original.
      stored: { type: 'image', kind: 'recall', ref: image.ref, recalls: number },
    };
  },
};
