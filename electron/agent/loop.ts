import { plural } from '#shared/format';
import { text } from '#shared/log/content';
import type { Usage } from '#shared/log/events';
import { totalInput } from '#shared/models/cost';
import { crowdingIn } from '#shared/plan/attachments';
import type { Answer } from '../claude/claude';
import { arrangedNote } from './by-hand';
import { answerOpenCalls, runCalls } from './calls';
import { judge } from './judge';
import { toParts } from './pictures';
import { CONTINUE_NOTE, HANDED_BACK_NOTE, SKIPPED_AFTER_TAKEOVER } from './prompts';
import { CONTEXT_FULL, type Ending, type Run, toolContext } from './run';
import { summarise } from './summarise';
import { takeScreenshot } from './tools/computer';
import { takeTurn } from './turn';

/** How long past the time limit the judge may take. */
const JUDGE_GRACE_MS = 60_000;

type Next =
  /** Run the reply's calls, or finish if it has none. */
  | { action: 'accept' }
  /** Keep the reply and ask for the rest of it. */
  | { action: 'resend' }
  | { action: 'discard_and_retry'; maxTokens: number; notice: string }
  | { action: 'discard_and_end'; ending: Ending };

/** Runs turns until the model finishes, fails or reaches a limit. Stop makes it throw. */
export async function runAgent(run: Run): Promise<Ending> {
  const { journal, allowance } = run;
  try {
    return await allowance.timing(takeTurns(endedBy(allowance.timeUp, run)));
  } catch (error) {
    if (run.signal.aborted || !allowance.timeUp.aborted) throw error;
    answerOpenCalls(journal);
    return outOfTime(run);
  }
}

function endedBy(signal: AbortSignal, run: Run): Run {
  return { ...run, signal: AbortSignal.any([run.signal, signal]) };
}

/** A take-over ends the turn in progress, and not the run, which waits at the gate for its desktop. */
async function takeTurns(run: Run): Promise<Ending> {
  const { journal, allowance, gate, signal } = run;
  for (let number = 1; ; number++) {
    await allowance.excusing(gate.beforeTurn(signal));
    const { interruption } = gate;
    try {
      const ending = await playTurn(endedBy(interruption, run), number);
      if (ending) return ending;
    } catch (error) {
      if (signal.aborted || !interruption.aborted) throw error;
      answerOpenCalls(journal, SKIPPED_AFTER_TAKEOVER);
      run.onActivity(null);
    }
  }
}

/** Undefined means that there is more to do. */
async function playTurn(run: Run, number: number): Promise<Ending | undefined> {
  const { conversation } = run.journal;
  run.signal.throwIfAborted();
  const limit = run.allowance.claimTurn();
  if (limit) return judged(run, reached(limit));
  const { wasTakenOver, wantsSummary } = conversation.run;
  const hasReply = number === 1 && run.startsFromReply;
  if (!hasReply && (number === 1 || wasTakenOver || wantsSummary)) await brief(run);

  const ending = await (hasReply ? act(run) : step(run));
  if (ending && ending.outcome !== 'finished') return ending;
  const finish = await (ending ? conclude(run) : passesEarly(run, number));
  // The user may have written while the judge was out.
  return conversation.next.messages.some(({ from }) => from === 'user') ? undefined : finish;
}

function reached(limit: string): Ending {
  return { outcome: 'limit', reason: `Reached the limit of ${limit}. Continue to allow as much again.` };
}

/** The judge still gets its say, but not for ever. */
async function outOfTime(run: Run): Promise<Ending> {
  const { maxMinutes, judge: condition } = run.journal.conversation.run.rules;
  const ending = reached(plural(maxMinutes, 'minute'));
  if (!condition) return ending;
  const grace = AbortSignal.timeout(JUDGE_GRACE_MS);
  try {
    return { ...ending, ...(await judge(endedBy(grace, run))) };
  } catch (error) {
    if (run.signal.aborted || !grace.aborted) throw error;
    const verdict = { result: 'error', reason: 'No answer came within a minute of the time limit.' } as const;
    run.journal.append({ type: 'verdict', verdict });
    return { ...ending, verdict };
  }
}

/** Tells the model what it needs to know before a run's first request, or the first after a take-over. */
export async function brief(run: Run): Promise<void> {
  const { journal } = run;
  const { conversation } = journal;
  if (conversation.run.wantsSummary) await summarise(run);
  if (conversation.run.wasTakenOver) {
    const screen = await toParts(journal, await takeScreenshot(toolContext(run)));
    const note = conversation.run.isTaskNew ? arrangedNote(conversation) : HANDED_BACK_NOTE;
    journal.append({ type: 'message', from: 'app', parts: [text(note), ...screen] });
  }
  // A request cannot end on the model's own words.
  if (conversation.history.entries.at(-1)?.role === 'assistant') {
    journal.append({ type: 'message', from: 'app', parts: [text(CONTINUE_NOTE)] });
  }
}

/** Asks for one reply and acts on it. Undefined means that there is more to do. */
async function step(run: Run): Promise<Ending | undefined> {
  const { journal, model, allowance } = run;
  const { conversation } = journal;
  const crowding = crowdingIn(conversation);
  if (crowding) journal.append({ type: 'notice', level: 'warning', text: crowding });
  const { explanation, ...reply } = await takeTurn(run);
  const { setup } = conversation.next.envelope;
  const next = afterStop({ ...reply, explanation }, setup.maxTokens, model.maxOutputTokens);
  journal.append({ type: 'reply', ...reply, discarded: next.action.startsWith('discard') || undefined });
  allowance.spend(reply.usage, model);
  warnOfUncountedSpend(run, reply.usage);

  switch (next.action) {
    case 'discard_and_end':
      return next.ending;
    case 'discard_and_retry':
      journal.append({ type: 'notice', level: 'warning', text: next.notice });
      journal.append({ ...setup, maxTokens: next.maxTokens });
      return undefined;
    case 'resend':
      await runCalls(run);
      return undefined;
    case 'accept':
      return act(run);
  }
}

/** Says once in a run that the spend limit cannot hold. */
function warnOfUncountedSpend({ journal, model }: Run, usage: Usage): void {
  if (model.price && totalInput(usage) > 0) return;
  const cause = model.price ? 'the server reported no usage' : `the price of ${model.id} is not known`;
  const warning = `The spend limit does not hold, because ${cause}. The turn and time limits do.`;
  const last = journal.conversation.events.findLast(
    (event) => event.type === 'run_started' || (event.type === 'notice' && event.text === warning),
  );
  if (last?.type !== 'notice') journal.append({ type: 'notice', level: 'warning', text: warning });
}

/** Runs the last reply's calls. One that has none is the model's last word. */
async function act(run: Run): Promise<Ending | undefined> {
  const hasCalls = run.journal.conversation.openSteps.length > 0;
  await runCalls(run);
  return hasCalls ? undefined : { outcome: 'finished' };
}

function fail(reason: string): Next {
  return { action: 'discard_and_end', ending: { outcome: 'failed', reason } };
}

/** A reply that was cut off is discarded whole: half a call must never run. */
export function afterStop({ stopReason, explanation }: Answer, maxTokens: number, ceiling: number): Next {
  switch (stopReason) {
    case 'tool_use':
    case 'end_turn':
    case 'stop_sequence':
      return { action: 'accept' };
    case 'pause_turn':
    case 'compaction':
      return { action: 'resend' };
    case 'max_tokens': {
      if (maxTokens >= ceiling) {
        return fail(`The reply outgrew the model's limit of ${ceiling} tokens. Ask for smaller steps.`);
      }
      const higher = Math.min(ceiling, maxTokens * 2);
      const notice = `The reply was cut off at ${maxTokens} tokens. The next request allows ${higher}.`;
      return { action: 'discard_and_retry', maxTokens: higher, notice };
    }
    case 'refusal': {
      const reason = `The model declined${explanation ? ` (${explanation})` : ''}. Reword the request to go on.`;
      return { action: 'discard_and_end', ending: { outcome: 'refused', reason } };
    }
    case 'model_context_window_exceeded':
      return { action: 'discard_and_end', ending: CONTEXT_FULL };
    case 'schema_enforcement_failed':
      return fail('The model could not form a valid call, so nothing was run. Continue to try again.');
    case 'server_timeout':
      return fail('The API ran out of time for this reply, so nothing was run. Continue to try again.');
    default:
      return fail(
        `The reply stopped for a reason that this release does not know ("${stopReason}"), so nothing was run.`,
      );
  }
}

async function judged(run: Run, ending: Ending): Promise<Ending> {
  if (!run.journal.conversation.run.rules.judge) return ending;
  await run.allowance.excusing(run.gate.whileHeld(run.signal));
  return { ...ending, ...(await judge(run)) };
}

/** The model has said its last word, but its children may have more for it. */
async function conclude(run: Run): Promise<Ending | undefined> {
  await run.family?.wait(Infinity, run.signal);
  return run.journal.conversation.next.messages.length > 0 ? undefined : judged(run, { outcome: 'finished' });
}

async function passesEarly(run: Run, turns: number): Promise<Ending | undefined> {
  const { judgeEvery } = run.journal.conversation.run.rules;
  if (judgeEvery === 0 || turns % judgeEvery !== 0) return undefined;
  const ending = await judged(run, { outcome: 'finished', reason: 'The judge found the condition met.' });
  if (ending.verdict?.result !== 'pass') return undefined;
  await run.family?.stopChildren();
  return ending;
}
