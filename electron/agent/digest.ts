import type { Conversation } from '#shared/log/conversation';
import { PLACEHOLDER } from '#shared/log/fixed-texts';
import { placeholderFor, type Wording } from '#shared/log/placeholder';
import type { Block } from '#shared/log/wire';

const UNNUMBERED: Wording = { placeholder: PLACEHOLDER };
/** Base64 that a command printed or someone pasted, on one line or wrapped. */
const BASE64 =
  /(?:[A-Za-z0-9+/]{60,}={0,2}(?:\r?\n|\\n)?){2,}(?:[A-Za-z0-9+/]+={0,2})?|[A-Za-z0-9+/]{120,}={0,2}/g;
const SPEAKERS = { user: 'User', assistant: 'Agent' } as const;

function wordsOf(block: Block, speaker: string, nameImage: () => string): string[] {
  switch (block.type) {
    case 'text':
      return [speaker + block.text];
    case 'image':
      return [nameImage()];
    case 'tool_use':
      return [`Call: ${block.name} ${JSON.stringify(block.input)}`];
    case 'tool_result':
      return [
        `${block.isError ? 'Error' : 'Result'}: ${block.parts.flatMap((part) => wordsOf(part, '', nameImage)).join(' ')}`,
      ];
    default:
      return [];
  }
}

/**
 * The conversation as plain text, for another model call: no images, no base64 and no thinking.
 * Past `maxLength` characters it keeps the start, which has the task, and the end.
 * `wording` can number the images, for a reader who may recall them.
 */
export function digest(
  { history, lateTask }: Conversation,
  maxLength: number,
  wording: Wording = UNNUMBERED,
): string {
  // Calls by hand were not the agent's.
  const start = lateTask?.start ?? history.extentOf(0);
  let image = start.images;
  const nameImage = (): string => placeholderFor(wording, ++image);
  const lines = history.entries
    .slice(start.blocks)
    .flatMap(({ role, block }) => wordsOf(block, `${SPEAKERS[role]}: `, nameImage));
  const whole = lines.map((line) => line.replace(BASE64, '[base64 omitted]')).join('\n');
  const head = Math.floor(maxLength / 4);
  const kept =
    whole.length <= maxLength
      ? whole
      : `${whole.slice(0, head)}\n[the middle is omitted]\n${whole.slice(head - maxLength)}`;
  return kept.toWellFormed();
}
