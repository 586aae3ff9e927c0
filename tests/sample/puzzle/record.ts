import { LONG_SAMPLE } from '#shared/log/samples';
import type { Recording } from '../publish';
import { SCRIPT, TASK } from './script';
import { verify } from './verify';

export const puzzle: Recording = {
  script: ({ index }) => SCRIPT[index],
  async run(sessions) {
    const settings = { network: false, keep: 3, maxTurns: SCRIPT.length };
    const session = await sessions.start({ task: TASK, scripted: true, settings });
    await verify(session);
    session.handle({ type: 'rename', title: 'Puzzle: a long, costly run' });
    return { [LONG_SAMPLE]: session };
  },
};
