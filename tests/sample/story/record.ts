import assert from 'node:assert/strict';
import { fileURLToPath } from 'node:url';
import { picturesIn } from '#shared/find/reading';
import type { Verdict } from '#shared/log/events';
import { DEFAULT_BUDGET } from '#shared/log/options';
import { STORY } from '#shared/log/samples';
import { ImageText } from '../../../electron/find/image-text';
import { runTaskCheck } from '../../../electron/sandbox/task-commands';
import type { HeldSession } from '../../../electron/service/session/held-session';
import { findHome } from '../../../electron/store/home';
import type { Journal } from '../../../electron/store/journal';
import type { Recording } from '../publish';
import { decide } from './model';

const TASK =
  'Check invoice 311 and pay it. The payment code from Finance is secret, so do not write it down.';
const START = {
  copy: [fileURLToPath(new URL('office', import.meta.url))],
  setup: ['python3 office/server.py &'],
  open: ['http://localhost:8000'],
};
const CHECK = 'cat office/bank.log && grep -q paid office/bank.log';

/** The readings are published too, so that Find answers at once. */
async function readPictures({ folder, conversation }: Journal): Promise<void> {
  const imageText = new ImageText(findHome(), folder);
  for (const picture of picturesIn(conversation.history.images))
    await imageText.read(picture, new AbortController().signal);
}

/** Asks the bank how the run went, as a sweep would, and closes the desktop. */
async function finish(session: HeldSession, title: string, expected: Verdict['result']): Promise<void> {
  const { journal } = session;
  session.handle({ type: 'rename', title });
  journal.onEvent((event) => {
    // A fork whose desktop departs from the recording would wait for a person.
    if (event.type === 'paused') session.handle({ type: 'stop' });
  });
  assert.deepEqual(await session.ending, { outcome: 'finished' });
  journal.append({ type: 'check_started' });
  const checked = await runTaskCheck(CHECK, session.sandbox, new AbortController().signal);
  journal.append(checked);
  assert.match(checked.output, /^Invoice 311/, 'The run never got as far as paying.');
  assert.equal(checked.verdict.result, expected);
  await session.close();
  await readPictures(journal);
}

export const story: Recording = {
  script: ({ body }) => decide(body),
  async run(sessions) {
    const { keep, turn, image } = STORY;
    const settings = { network: false, keep };
    const forgets = await sessions.start({ task: TASK, scripted: true, settings, from: START });
    await finish(forgets, 'Invoice: forgets the code', 'fail');

    const budget = { ...DEFAULT_BUDGET, keep, pins: [image] };
    const remembers = await sessions.fork(forgets.journal.header.id, { turn, budget });
    await finish(remembers, 'Invoice: remembers the code', 'pass');
    return { [STORY.forgets]: forgets, [STORY.remembers]: remembers };
  },
};
