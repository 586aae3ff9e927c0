import assert from 'node:assert/strict';
import type { HeldSession } from '../../../electron/service/session/held-session';
import { REPORT, REPORT_PATH, SCRIPT, SOLVED_TITLE } from './script';

const LIST_WINDOW_TITLES = `python3 -c "
from Xlib.display import Display
display = Display()
read = lambda window, name: window.get_full_property(display.intern_atom(name), 0).value
for id in read(display.screen().root, '_NET_CLIENT_LIST'):
    print(read(display.create_resource_object('window', id), '_NET_WM_NAME').decode())
"`;

/** The script plays blind, so only the container can say whether the task was done. */
export async function verify(session: HeldSession): Promise<void> {
  assert.deepEqual(await session.ending, { outcome: 'finished' });
  const { journal, sandbox } = session;
  assert.equal(journal.conversation.turns.length, SCRIPT.length);
  assert(sandbox, 'The desktop has gone.');
  const run = async (command: string) => (await sandbox.helper.call('run', { command, seconds: 30 })).output;
  const titles = await run(LIST_WINDOW_TITLES);
  assert(titles.includes(SOLVED_TITLE), `The puzzle was not solved. The windows are:\n${titles}`);
  assert.equal(await run(`cat ${REPORT_PATH}`), REPORT);
}
