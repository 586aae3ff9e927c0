import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { Preview } from '#shared/forecast/preview';
import { describeCost } from '#shared/log/overview';
import { importLog } from '../../../electron/import/import';
import { Library } from '../../../electron/service/stored/library';
import { StoredSession } from '../../../electron/service/stored/stored-session';
import { findHome } from '../../../electron/store/home';
import { tempFolder } from '../../support/temp';

/** Imports a request for each entry, with a response if the entry is true. */
async function imported(answers) {
  const messages = [];
  const lines = answers.map((isAnswered, index) => {
    messages.push({ role: 'user', content: `Question ${index}. `.repeat(900) });
    const request = structuredClone({ model: 'claude-sonnet-4-5', max_tokens: 9, messages });
    const content = [{ type: 'text', text: `Answer ${index}` }];
    messages.push({ role: 'assistant', content });
    const response = { content, stop_reason: 'end_turn', usage: { input_tokens: 5000, output_tokens: 0 } };
    return JSON.stringify({ request, response: isAnswered ? response : undefined });
  });
  const [log, home] = [join(tempFolder(), 'log.jsonl'), findHome(tempFolder())];
  writeFileSync(log, lines.join('\n'));
  await importLog(log, { home });
  const [listed] = (await new Library(home).list({})).sessions;
  const { conversation, model } = await StoredSession.read(join(home.sessions, listed.id), {});
  return { listed, preview: new Preview(conversation, model) };
}

it.each([
  [[true, false, false], null],
  [[true, false], expect.closeTo(0.015)],
  [[false, false], null],
])('with responses %j, the rows, the total and the list agree', async (answers, reported) => {
  const { listed, preview } = await imported(answers);
  const rows = preview.asSent.reduce((sum, { cost }) => sum + cost, 0);
  expect([preview.total(), listed.estimatedCost, listed.cost]).toEqual([rows, rows, reported]);
  expect(describeCost(listed)).toMatch(/^≈ \$/);
});

it('lists no estimate where all usage is reported', async () => {
  expect(describeCost((await imported([true, true])).listed)).toBe('$0.0300');
});
