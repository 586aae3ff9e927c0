import { textOf } from '#shared/log/content';
import { withoutFiller } from '#shared/log/left-out';
import type { SessionOverview } from '#shared/log/overview';
import { checkAfter, type Step, type Turn } from '#shared/log/transcript';
import { departuresIn } from '#shared/replay/departures';
import { endingOf, type Status, statusOf } from '../sessions/status';
import type { Work } from '../state/log';
import { wordCall } from './wording';

/** What the caption says. */
export interface Narration {
  /** Absent while the model is simply at work. */
  status?: Status;
  sentence: string;
  isStreaming?: boolean;
  actions: { words: string; mishap?: string }[];
}

const ERRANDS: Record<Exclude<Work['kind'], 'replying'>, string> = {
  building: 'Building the desktop…',
  checking: 'Checking the desktop…',
  starting: 'Starting the desktop…',
  rebuilding: 'Rebuilding the desktop…',
  judging: 'A judge is checking the result…',
  summarising: 'Summarising the session so far…',
  retrying: 'The model did not answer. Trying again…',
};

const BY_HAND: Status = { label: 'By hand', tone: 'neutral' };
const DEPARTS: Status = { label: '≠ Differs from the recording', tone: 'warning' };

/** An action that ended in an error may have had its effect. Another agent's log does not say whether one began. */
function mishapOf({ result, started }: Step, { request }: Turn): string | undefined {
  if (!result?.isError) return undefined;
  return started || request?.foreign ? 'Error' : 'Not done';
}

export function narrateTurn(turn: Turn): Narration {
  const { reply, failure, steps, remarks } = turn;
  const end = remarks.findLast((remark) => remark.type === 'run_ended');
  const actions = steps.map((step) => ({ words: wordCall(step.call), mishap: mishapOf(step, turn) }));
  const sentence = failure ?? withoutFiller(textOf(reply?.content ?? [])).trim();
  if (turn.request?.byHand)
    return { status: BY_HAND, sentence: 'A person made this call. No model was asked.', actions };
  if (end) {
    const reason = end.outcome === 'finished' ? undefined : end.reason;
    return { status: endingOf(end.outcome, checkAfter(end, remarks)), sentence: reason ?? sentence, actions };
  }
  if (reply) return { status: departuresIn(turn).length > 0 ? DEPARTS : undefined, sentence, actions };
  const status: Status = { label: 'No reply', tone: failure ? 'error' : 'neutral' };
  return { status, sentence: failure ?? 'The log has no reply to this request.', actions };
}

/** The newest turn, or whatever the session is doing in place of one. */
export function narrateNow(
  session: SessionOverview,
  turn: Turn | undefined,
  activity: Work | null,
  delay?: string,
): Narration {
  const isHeld = session.takenOver || session.paused || session.awaiting !== undefined;
  const held = isHeld ? { status: statusOf(session) } : {};
  if (delay) return { sentence: delay, actions: [], ...held };
  if (activity && activity.kind !== 'replying')
    return { sentence: ERRANDS[activity.kind], actions: [], ...held };
  if (!turn) return { status: statusOf(session), sentence: '', actions: [] };
  if (session.state === 'running' && !turn.reply && turn.failure === undefined) {
    const sentence = activity?.text.trim() ?? '';
    const silence = activity?.thinking ? 'Thinking' : 'Waiting for the model';
    const status: Status = { label: sentence ? 'Writing' : silence, tone: 'neutral' };
    return { status, sentence, isStreaming: true, actions: [], ...held };
  }
  const narration = narrateTurn(turn);
  const awaited = turn.steps.findIndex(({ call }) => call.id === session.awaiting);
  const actions = awaited < 0 ? narration.actions : narration.actions.slice(awaited, awaited + 1);
  return { ...narration, actions, ...held };
}
