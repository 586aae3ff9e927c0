import { plural } from '../format';
import type { ImageRef, ToolCall } from '../log/content';
import type { Conversation } from '../log/conversation';
import type { EventOf } from '../log/events';
import type { Step, Turn } from '../log/transcript';
import { isComputerCall, parseAction } from '../tools/calls';
import { describeDifference } from './departures';
import { kindOf, screenshotAfter, shellCommand, wasCutShort } from './steps';
import { type Chore, type Moment, timelineOf } from './timeline';

/** A recorded screenshot, with the turn whose budget says how it was stored. */
export interface RecordedScreen {
  ref: ImageRef;
  turn: Turn | undefined;
}

/** One move in rebuilding a desktop. */
export type Move =
  | { kind: 'act'; step: Step; turn: Turn }
  | { kind: 'chore'; chore: Chore }
  /** Lets the last action have its effect, as the look that stood here did. */
  | { kind: 'settle' }
  /** Ends early once the screen is as in `until`. */
  | { kind: 'wait'; seconds: number; until?: RecordedScreen }
  | { kind: 'compare'; screen: RecordedScreen };

/** The moves that change the desktop. */
export type Deed = Extract<Move, { kind: 'act' | 'chore' }>;
type Wait = Extract<Move, { kind: 'wait' }>;
type Entry = Deed | Wait | { kind: 'look'; screen?: RecordedScreen };

/** For a screen that changed by itself while the model was thinking. */
const LATE_SCREEN_SECONDS = 3;
const LOOKS = ['screenshot', 'zoom', 'cursor_position'];
const ONLY_SLEEPS = /^\s*sleep\s+(\d+(?:\.\d+)?)s?\s*$/;
const LEAVES_A_JOB = /(?<![&>|])&(?![&>])|\b(?:nohup|setsid)\b/;

export function isDeed(move: Move | Entry): move is Deed {
  return move.kind === 'act' || move.kind === 'chore';
}

/** The shell command that a deed runs, if it runs one. */
export function commandOf(deed: Deed): string | undefined {
  if (deed.kind === 'chore') return deed.chore.type === 'set_up' ? deed.chore.command : undefined;
  return shellCommand(deed.step.call);
}

function secondsWaited(call: ToolCall): number | undefined {
  const action = isComputerCall(call) ? parseAction(call).data : undefined;
  if (action) return action.action === 'wait' ? action.duration : undefined;
  const [, seconds] = ONLY_SLEEPS.exec(shellCommand(call) ?? '') ?? [];
  return seconds && !Object(call.input).restart ? Number(seconds) : undefined;
}

function onlyLooks(call: ToolCall): boolean {
  if (isComputerCall(call)) return LOOKS.includes(parseAction(call).data?.action ?? '');
  return kindOf(call) === 'editor' && Object(call.input).command === 'view';
}

function* entriesOf(moment: Moment): Generator<Entry> {
  if (moment.kind === 'chore') yield moment;
  if (moment.kind === 'shown') yield { kind: 'look', screen: { ref: moment.image.ref, turn: moment.turn } };
  if (moment.kind !== 'step') return;
  const { step, turn } = moment;
  const { call } = step;
  if (!step.started || wasCutShort(step)) return;
  const seconds = secondsWaited(call);
  if (seconds !== undefined) yield { kind: 'wait', seconds };
  else if (kindOf(call) && !onlyLooks(call)) yield { kind: 'act', step, turn };
  const ref = screenshotAfter(step)?.ref;
  if (ref || (isComputerCall(call) && onlyLooks(call))) yield { kind: 'look', screen: ref && { ref, turn } };
}

/** What happened to the desktop that the log ends with. An earlier one left nothing behind on it. */
function lastDesktopOf(conversation: Conversation): Entry[] {
  const moments = [...timelineOf(conversation)];
  return moments
    .slice(moments.findLastIndex(({ kind }) => kind === 'replaced') + 1)
    .flatMap((moment) => [...entriesOf(moment)]);
}

/** The screenshot that shows what a wait was for. It cannot show a background job whose files are used next. */
function screenAfter(rest: Entry[], hasJobs: boolean): RecordedScreen | undefined {
  let screen: RecordedScreen | undefined;
  for (const entry of rest) {
    if (entry.kind === 'look') screen ??= entry.screen;
    if (!isDeed(entry)) continue;
    return hasJobs && !(entry.kind === 'act' && isComputerCall(entry.step.call)) ? undefined : screen;
  }
  return screen;
}

/** The fewest moves that are known to bring a new desktop to where the log ends. */
export function planRebuild(conversation: Conversation): Move[] {
  const entries = lastDesktopOf(conversation);
  const lastSeen = entries.findLastIndex((entry) => entry.kind === 'look' && entry.screen);
  const moves: Move[] = [];
  let [hasActed, hasJobs] = [false, false];
  /** The screenshot that was taken since the last deed or wait. */
  let seen: RecordedScreen | undefined;
  for (const [index, entry] of entries.entries()) {
    if (isDeed(entry)) {
      moves.push(entry);
      hasActed = true;
      hasJobs ||= LEAVES_A_JOB.test(commandOf(entry) ?? '');
      seen = undefined;
    } else if (entry.kind === 'wait') {
      if (hasActed) moves.push({ ...entry, until: screenAfter(entries.slice(index + 1), hasJobs) });
      seen = undefined;
    } else {
      const { screen } = entry;
      const last = moves.at(-1);
      if (screen && index === lastSeen) moves.push({ kind: 'compare', screen });
      else if (last && isDeed(last)) moves.push({ kind: 'settle' });
      else if (hasActed && screen && seen && screen.ref.id !== seen.ref.id)
        moves.push({ kind: 'wait', seconds: LATE_SCREEN_SECONDS, until: screen });
      seen = screen ?? seen;
    }
  }
  return moves;
}

export function departs({
  difference,
  problems,
}: Pick<EventOf<'rebuilt'>, 'difference' | 'problems'>): boolean {
  return difference !== undefined || problems.length > 0;
}

/** How a rebuilt screen holds up, in a sentence. */
export function describeRebuilt({ actions, compared, difference }: EventOf<'rebuilt'>): string {
  const repeated = `Repeated ${plural(actions, 'action')}.`;
  if (!compared) return `${repeated} There was no screenshot to compare with.`;
  if (difference)
    return `${repeated} The screen differs from the recording in ${describeDifference(difference)}.`;
  const excuse = compared.excused.length > 0 ? ', but for areas that move by themselves' : '';
  const { actionsAfter } = compared;
  const rest = actionsAfter > 0 ? ` That was taken before the last ${plural(actionsAfter, 'action')}.` : '';
  return `${repeated} The screen matched the last recorded screenshot${excuse}.${rest}`;
}
