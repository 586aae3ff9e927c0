import { setTimeout as sleep } from 'node:timers/promises';
import { planTurn, type TurnPlan } from '#shared/plan';
import type { WireObject } from '#shared/wire';
import { sha256 } from '../store/images';
import type { Journal } from '../store/journal';
import { explainApiError, retryDelay } from './api-errors';
import type { Answer, ApiRequest } from './claude';
import { loadRequest } from './request';
import type { Run } from './run';

type Asker = Pick<Run, 'journal' | 'claude' | 'model' | 'signal' | 'onActivity'>;

const MAX_ATTEMPTS = 8;

/** Sending the same body again is a retry of the same turn, not a new one. */
function logRequest(
  journal: Journal,
  { budget, sent, marks, limitedBy, bytes }: TurnPlan,
  body: WireObject,
): void {
  const hash = sha256(JSON.stringify(body));
  const last = journal.conversation.turns.at(-1);
  if (last?.request?.hash === hash && !last.reply) return;
  journal.append({ type: 'request', budget, sent, marks, limitedBy, bytes, hash });
}

function prepare({ journal, model }: Asker): Promise<ApiRequest> {
  const { conversation, images } = journal;
  return loadRequest({
    images,
    plan: () => planTurn(conversation, conversation.next, conversation.budget, model),
    onUnreadable: ({ id }, reason) => journal.append({ type: 'image_lost', id, reason }),
    onBuilt: (plan, body) => logRequest(journal, plan, body),
  });
}

/** Sends the next request, and waits out failures that will pass. */
export async function takeTurn(run: Asker): Promise<Answer> {
  const { journal, claude, signal, onActivity } = run;
  for (let attempt = 1; ; attempt++) {
    const request = await prepare(run);
    try {
      onActivity({ kind: 'replying', thinking: '', text: '' });
      return await claude.ask(request, {
        signal,
        onProgress: (partial) => onActivity({ kind: 'replying', ...partial }),
      });
    } catch (error) {
      const reason = signal.aborted ? 'Stopped before the reply came.' : explainApiError(error);
      journal.append({ type: 'request_failed', reason });
      const delay = retryDelay(error, attempt);
      if (delay === undefined || attempt === MAX_ATTEMPTS) throw new Error(reason, { cause: error });
      onActivity({ kind: 'retrying', reason, until: Date.now() + delay });
      await sleep(delay, undefined, { signal });
    } finally {
      onActivity(null);
    }
  }
}
