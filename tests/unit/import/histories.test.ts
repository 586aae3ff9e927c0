import { join } from 'node:path';
import { expect, test } from 'vitest';
import { findingOf } from '#shared/findings/finding';
import { Preview } from '#shared/forecast/preview';
import { importLog } from '../../../electron/import/import';
import { StoredSession } from '../../../electron/service/stored/stored-session';
import { findHome } from '../../../electron/store/home';
import { DIALECTS } from '../../../electron/traffic/dialects';
import { tempFolder } from '../../support/temp';
import { folderOf, jsonLines, outline } from './formats/support';
import { traffic } from './other-agent';

async function imported(name, lines) {
  const home = findHome(tempFolder());
  const { sessions } = await importLog(join(folderOf({ [name]: jsonLines(lines) }), name), { home });
  return StoredSession.read(join(home.sessions, sessions[0]), {});
}

test.each(['Assistant', 'ASSISTANT ', 'ai', 'model'])('every dialect takes "%s" for the model', (role) => {
  const messages = [
    { role: 'System', content: 'Be brief.' },
    { role: 'Human', content: 'Hello.' },
    { role, content: 'Hi.' },
  ];
  // Converse and Gemini keep the system prompt apart.
  const [[prompt], ...parts] = messages.map(({ content }) => [{ text: content }]);
  const turns = (field) => parts.map((each, index) => ({ role: messages[index + 1].role, [field]: each }));
  const bodies = [
    { messages },
    { input: messages },
    { system: [prompt], messages: turns('content') },
    { systemInstruction: { parts: [prompt] }, contents: turns('parts') },
  ];
  for (const dialect of DIALECTS) {
    const { system, items } = bodies.map((body) => dialect.request(body)).find(Boolean);
    expect([system, ...outline(items)]).toEqual(['Be brief.', 'user: Hello.', 'assistant: Hi.']);
  }
});

test('a run without a task is titled by its name', async () => {
  const { conversation } = await imported('monday.jsonl', [{ step_num: 1, action: 'DONE' }]);
  expect(conversation.events[0].task).toBe('monday.jsonl');
});

test('the cost of a bare history says that it counts lost images once', async () => {
  const keeps = (number, total) => number > total - 2;
  const { body } = traffic({
    task: 'Look.',
    looks: [1, 2, 3, 4],
    usesTools: true,
    removal: 'note',
    keeps,
  })[4];
  const detailsWith = async (note) => {
    const messages = JSON.parse(JSON.stringify(body.messages).replaceAll('It was here.', note));
    const { conversation, model } = await imported('history.jsonl', messages);
    return findingOf(new Preview(conversation, model)).details.join();
  };
  expect(await detailsWith('[image omitted]')).toContain('sent only once');
  expect(await detailsWith('Done.')).not.toContain('sent only once');
});
