import { countOf, includes } from '#shared/budget/selection';
import { plural } from '#shared/format';
import type { Draft } from '#shared/log/events';
import { formatKeep, resultsKept, sameBudget } from '#shared/log/options';
import type { ApiRequest, Role } from '#shared/log/wire';
import { planTurn, type TurnPlan } from '#shared/plan/plan';
import { excerpt, explainApiError } from '../claude/api-errors';
import type { Answer } from '../claude/claude';
import { isTooLong, mayBeOverImages, placesNamed, type Rejection } from '../claude/rejections';
import { withRetries } from '../claude/retry';
import { loadRequest } from '../store/content/request-body';
import type { Journal } from '../store/journal';
import { CONTEXT_FULL, Halt, type Run } from './run';

type Sender = Pick<Run, 'journal' | 'claude' | 'model' | 'signal' | 'onActivity'>;

/** Older images take the place of rejected ones, so an API that names them all would get a request for each. */
const ROUNDS_BY_NAME = 3;

/**
 * Sends the next request and returns its reply. A failure that will pass is waited out. After a
 * rejection, the turn steps down: it leaves out the images that the API names, then half, down to none.
 */
export async function takeTurn(run: Sender): Promise<Answer> {
  restoreBudget(run.journal);
  try {
    return await sendUntilAccepted(run);
  } catch (error) {
    restoreBudget(run.journal);
    throw error;
  }
}

async function sendUntilAccepted(run: Sender): Promise<Answer> {
  const { journal } = run;
  /** By the request's content, in the order that they came. */
  const rejections = new Map<string, Rejection>();
  let latest: TurnPlan | undefined;

  const admit = (plan: TurnPlan, hash: string): void => {
    latest = plan;
    // A change of budget can lead back to a body whose answer is known.
    const known = rejections.get(contentOf(plan));
    if (known) throw known;
    logRequest(journal, recordOf(plan, hash));
  };

  for (;;) {
    try {
      return await withRetries(run, async (onProgress) => send(run, await prepare(run, admit), onProgress));
    } catch (error) {
      if (!latest || !mayBeOverImages(error)) throw error;
      rejections.set(contentOf(latest), error);
      if (countOf(latest.sent) === 0) {
        const [original] = rejections.values();
        throw isTooLong(error) ? new Halt(CONTEXT_FULL) : original;
      }
      stepDown(journal, latest, error, rejections.size);
    }
  }
}

function prepare(
  { journal, model }: Pick<Run, 'journal' | 'model'>,
  onBuilt: (plan: TurnPlan, hash: string) => void,
): Promise<ApiRequest> {
  const { conversation, images } = journal;
  return loadRequest({
    images,
    plan: () => planTurn(conversation, conversation.next, conversation.budget, model),
    onUnreadable: ({ id }, reason) => journal.append({ type: 'image_lost', id, reason }),
    onBuilt,
  });
}

function recordOf({ budget, sent, marks, limitedBy, bytes }: TurnPlan, hash: string): Draft<'request'> {
  return { type: 'request', budget, sent, marks, limitedBy, bytes, hash };
}

/** Sending the same body again is a retry of the same turn, not a new one. */
function logRequest(journal: Journal, record: Draft<'request'>): void {
  const last = journal.conversation.turns.at(-1);
  if (last?.request?.hash !== record.hash || last.reply) journal.append(record);
}

async function send(
  { journal, claude, signal, onActivity }: Sender,
  request: ApiRequest,
  onProgress: () => void,
): Promise<Answer> {
  onActivity({ kind: 'replying', thinking: '', text: '' });
  try {
    return await claude.ask(request, {
      signal,
      onProgress(partial): void {
        onProgress();
        onActivity({ kind: 'replying', ...partial });
      },
    });
  } catch (error) {
    const reason = signal.aborted ? 'Stopped before the reply came.' : explainApiError(error);
    journal.append({ type: 'request_failed', reason });
    throw error;
  }
}

/** What a turn's requests can differ in, but for cache marks, which move by themselves and cure nothing. */
function contentOf({ turn, sent, budget }: TurnPlan): string {
  return JSON.stringify([turn.extent.blocks, sent, resultsKept(budget)]);
}

/** Logs what makes the next request smaller than the one that was rejected. */
function stepDown(journal: Journal, plan: TurnPlan, rejection: Rejection, round: number): void {
  const { status, apiMessage } = rejection.failure;
  const cause = excerpt([status, apiMessage?.replace(/\.$/, '')].filter(Boolean).join(': '));
  const images = imagesByPlace(plan);
  const named = new Set(placesNamed(rejection).flatMap((place) => images.get(place) ?? []));
  for (const id of named) journal.append({ type: 'image_lost', id, reason: `the API refused it (${cause})` });
  if (named.size > 0 && round <= ROUNDS_BY_NAME) return;
  // A budget that the user chose while the request was out gets its try first.
  if (sameBudget(plan.budget, journal.conversation.budget)) journal.append(halved(plan, cause));
}

/** The ids of the images that a plan sends, by the indices of their message, block and place in a result. */
function imagesByPlace({ conversation: { history }, turn, sent }: TurnPlan): Map<string, string> {
  const places = new Map<string, string>();
  let [message, position, number] = [-1, 0, turn.start.images];
  let speaker: Role | undefined;
  for (const { role, block } of history.entries.slice(turn.start.blocks, turn.extent.blocks)) {
    if (role !== speaker) [speaker, message, position] = [role, message + 1, 0];
    const place = `${message}.${position++}`;
    const isResult = block.type === 'tool_result';
    for (const [index, part] of (isResult ? block.parts : [block]).entries()) {
      if (part.type === 'image' && includes(sent, ++number))
        places.set(isResult ? `${place}.${index}` : place, part.ref.id);
    }
  }
  return places;
}

function halved({ budget, sent }: TurnPlan, cause: string): Draft<'budget'> {
  const count = countOf(sent);
  // The API's clearing uploads every image whatever N is, so it has to go.
  const keep = Math.min(Math.floor(count / 2), resultsKept(budget) ?? Infinity);
  const change = `N is now ${keep}${budget.serverClearing ? ", without the API's clearing" : ''}`;
  return {
    type: 'budget',
    budget: { ...budget, keep, serverClearing: false },
    reason: `The API refused a request with ${plural(count, 'image')} (${cause}). ${change}.`,
  };
}

/** Takes back a step down that got no reply. The log knows of one, so this also mends what a crash left. */
function restoreBudget(journal: Journal): void {
  const budget = journal.conversation.run.steppedDownFrom;
  if (!budget) return;
  const reason = `Sending fewer images brought no reply, so N is back at ${formatKeep(budget.keep)}.`;
  journal.append({ type: 'budget', budget, reason });
}

/** Logs the request that a run would send now, for a replay or a call by hand, which send none. */
export async function logUnsentRequest(
  run: Pick<Run, 'journal' | 'model'>,
  { byHand }: { byHand?: boolean } = {},
): Promise<void> {
  await prepare(run, (plan, hash) => run.journal.append({ ...recordOf(plan, hash), byHand }));
}
