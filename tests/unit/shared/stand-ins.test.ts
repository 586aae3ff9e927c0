import { expect, it } from 'vitest';
import { findingOf } from '#shared/findings/finding';
import { imageBlock } from '../../support/agents/other-logs';
import { tempFolder } from '../../support/temp';
import { sortIntoSessions } from '../import/other-agent';

const text = (words) => ({ type: 'text', text: words });

/** The finding on one request of seven user messages. */
async function headlineOf(contentAt) {
  const messages = [1, 2, 3, 4, 5, 6, 7].flatMap((step) => [
    { role: 'assistant', content: [text(`Seen ${step}.`)] },
    { role: 'user', content: contentAt(step) },
  ]);
  const body = { model: 'claude-sonnet-4-5', max_tokens: 9, messages: messages.slice(1) };
  return findingOf((await sortIntoSessions(tempFolder(), [{ body }]))[0]).headline;
}

it.each(['(old screen dropped)', '<image>', 'Bild entfernt', '...', 'Frame N is gone'])(
  'cannot tell whether an agent elides when %j stands where later turns hold an image',
  async (words) => {
    const shown = (step) => (step > 5 ? imageBlock(step) : text(words.replace('N', step)));
    expect(await headlineOf((step) => [text('The screen:'), shown(step)])).toBe(
      'This agent has text in the place of 5 screenshots. Whether it elides them cannot be told.',
    );
  },
);

it.each([
  ['a caption', (step) => (step > 5 ? [imageBlock(step), text('Go on.')] : [text('Go on.')])],
  ['a text after the last image', (step) => [step < 3 ? imageBlock(step) : text('Go on.')]],
  ['texts that differ', (step) => [step > 5 ? imageBlock(step) : text('Go on'.padEnd(5 + step, '!'))]],
])('does not take %s for a placeholder', async (_, contentAt) => {
  expect(await headlineOf(contentAt)).toContain('never elides');
});
