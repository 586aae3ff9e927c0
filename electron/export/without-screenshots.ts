import { pastedPixels } from '#shared/findings/pasted-base64';
import type { SessionEvent, StartChore } from '#shared/log/events';
import { LEFT_OUT, leftOutImageId } from '#shared/log/left-out';
import { mapStartChores, mapStrings, refsIn } from './rewrite';

/** Blanks a picture that a command printed, or that an unknown block holds. */
function withoutPixels(text: string): string {
  let [result, kept] = ['', 0];
  for (const [start, end] of pastedPixels(text)) {
    // A backslash weighs two bytes in JSON, so it stays, with the character that it escapes.
    result += text.slice(kept, start) + text.slice(start, end).replace(/(?<!\\)[^\\]/g, 'A');
    kept = end;
  }
  return result + text.slice(kept);
}

/** A set-up command often spells out what the screen then shows. */
function withoutCommand(chore: StartChore): StartChore {
  return chore.type === 'set_up' ? { ...chore, command: LEFT_OUT } : chore;
}

/**
 * Keeps each picture's size and weight. The hashes go, since they would confirm a guess at a screen.
 * Two logs that share `aliases` still tell which of their pictures are the same.
 */
export function withoutScreenshots(
  events: SessionEvent[],
  aliases = new Map<string, string>(),
): SessionEvent[] {
  for (const { id } of refsIn(events))
    if (!aliases.has(id)) aliases.set(id, leftOutImageId(aliases.size + 1));
  return mapStrings(events, (text) => aliases.get(text) ?? withoutPixels(text)).map((event) => {
    return event.type === 'request' ? { ...event, hash: '' } : mapStartChores(event, withoutCommand);
  });
}
