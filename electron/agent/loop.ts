import { plural } from '#shared/format';
import { runBatch } from './batch';
import { brief } from './briefing';
import type { Ending, Run } from './run';
import { afterStop } from './stop-reasons';
import { takeTurn } from './turn';

/** Takes one turn and acts on it. Undefined means that there is more to do. */
async function step(run: Run): Promise<Ending | undefined> {
  const { journal, model } = run;
  const { conversation } = journal;
  const { explanation, ...reply } = await takeTurn(run);
  const { setup } = conversation.next.envelope;
  const next = afterStop({ ...reply, explanation }, setup.maxTokens, model.maxOutputTokens);
  journal.append({ type: 'reply', ...reply, discarded: next.action.startsWith('discard') || undefined });

  switch (next.action) {
    case 'discard_and_end':
      return next.ending;
    case 'discard_and_retry':
      journal.append({ type: 'notice', level: 'warning', text: next.notice });
      journal.append({ ...setup, maxTokens: next.maxTokens });
      return undefined;
    case 'resend':
    case 'accept': {
      const hasCalls = conversation.openSteps.length > 0;
      await runBatch(run);
      return hasCalls || next.action === 'resend' ? undefined : { outcome: 'finished' };
    }
  }
}

/** Runs turns until the model finishes, fails or reaches the cap. Stop makes it throw. */
export async function runAgent(run: Run): Promise<Ending> {
  const { journal, maxTurns, signal } = run;
  const { conversation } = journal;
  await brief(run);
  for (let turns = 0; turns < maxTurns; turns++) {
    signal.throwIfAborted();
    const ending = await step(run);
    const hasUnreadMessage = conversation.next.messages.length > 0;
    if (ending && !(ending.outcome === 'finished' && hasUnreadMessage)) return ending;
  }
  return {
    outcome: 'limit',
    reason: `Reached the cap of ${plural(maxTurns, 'turn')}. Continue to allow as many again.`,
  };
}
