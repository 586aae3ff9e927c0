import { isDeepStrictEqual } from 'node:util';
import type { Results } from '#shared/app/contract';
import { InputError } from '#shared/errors';
import type { Budget } from '#shared/log/options';
import type { Turn } from '#shared/log/transcript';
import type { WireObject } from '#shared/log/wire';
import { onlyClaude } from '#shared/models/makers';
import { type Model, modelOf } from '#shared/models/models';
import { editAgentsRequest } from '#shared/variant/agents-request';
import { type Edits, editedLog, hasEdits, otherModel } from '#shared/variant/edits';
import { explainApiError } from '../../claude/api-errors';
import type { Keys } from '../keys';
import { meansAnotherServer } from '../model-server';
import type { RebuiltRequest, StoredSession } from './stored-session';

// Sends a stored turn again, for an answer or for a count.

interface Resend extends RebuiltRequest {
  model: Model;
  /** Of the session, if the request must go to that session's own server. */
  folder?: string;
}

/** The counting endpoint refuses all other fields. */
const COUNTED =
  /^(?:model|messages|system|tools|tool_choice|thinking|output_(?:config|format)|context_management|mcp_servers|cache_control)$/;

/** Another agent's body as our client takes it. A cloud's has its version there, and its model in the address. */
function sendable(body: WireObject, { envelope: { setup } }: Turn, purpose: 'ask' | 'count'): WireObject {
  const fields = Object.entries(body).filter(([name, value]) => {
    // A rebuilt body has only the setup's note that there was one of these.
    if ((name === 'mcp_servers' || name === 'container') && isDeepStrictEqual(value, setup.options[name]))
      return false;
    return purpose === 'count' ? COUNTED.test(name) : name !== 'anthropic_version';
  });
  return {
    ...Object.fromEntries(fields),
    model: body.model ?? setup.model,
    max_tokens: body.max_tokens ?? setup.maxTokens,
  };
}

/** The model that a turn went to. */
export function claudeOf({ envelope: { setup } }: Turn, { models }: StoredSession): Model {
  if (setup.listing)
    throw new InputError(`${onlyClaude(setup.model)} Save the body and send it with its own client.`);
  return modelOf(setup, models);
}

export async function requestToCount(stored: StoredSession, turn: Turn, budget?: Budget): Promise<Resend> {
  const model = claudeOf(turn, stored);
  const request = await stored.rebuild(turn, budget, 'api');
  const body = stored.origin ? sendable(request.body, turn, 'count') : request.body;
  return { ...request, body, model, folder: stored.folder };
}

/** Without a budget, the turn keeps the images that it sent. */
export async function requestToAsk(
  stored: StoredSession,
  turn: Turn,
  { budget, edits = {} }: { budget?: Budget; edits?: Edits },
): Promise<Resend> {
  const { conversation, models } = stored;
  if (turn.request?.byHand || conversation.run.awaitsTask)
    throw new InputError(
      `Turn ${turn.number} has no task, only calls by hand, so there is nothing to ask. Choose a turn of the model's.`,
    );
  const recorded = claudeOf(turn, stored);
  const model = otherModel(turn.envelope.setup, edits, models) ?? recorded;
  const route = { model, folder: meansAnotherServer(recorded, model) ? undefined : stored.folder };
  if (stored.origin) {
    const isOwn = budget && stored.sendsTheSame(turn, budget);
    const { body, betas, warnings } = await stored.rebuild(turn, isOwn ? undefined : budget, 'api');
    const request = { body: sendable(body, turn, 'ask'), betas };
    return { ...editAgentsRequest(request, { conversation, turn }, edits, models), warnings, ...route };
  }
  if (!hasEdits(edits)) return { ...(await stored.rebuild(turn, budget, 'api')), ...route };
  const chosen = budget ?? turn.request?.budget;
  const edited = stored.withEvents(editedLog(conversation, turn, edits, models));
  return { ...(await edited.rebuild(edited.conversation.next, chosen, 'api')), ...route };
}

function inWords<Result>(call: Promise<Result>, signal: AbortSignal): Promise<Result | null> {
  return call.catch((cause: unknown) => {
    if (signal.aborted) return null;
    throw new Error(explainApiError(cause), { cause });
  });
}

export async function countOnce(
  keys: Keys,
  request: Resend,
  signal: AbortSignal,
): Promise<Results['countTokens']> {
  const tokens = await inWords(
    keys.claude(request.model, request.folder).countTokens(request, signal),
    signal,
  );
  return tokens === null ? null : { tokens, warnings: request.warnings };
}

/** It is never retried: the price that was shown is for one try. */
export async function askOnce(
  keys: Keys,
  request: Resend,
  signal: AbortSignal,
): Promise<Results['askAgain']> {
  const answer = await inWords(keys.claude(request.model, request.folder).ask(request, { signal }), signal);
  return answer && { answer, warnings: request.warnings };
}
