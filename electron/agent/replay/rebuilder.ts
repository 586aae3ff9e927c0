import type { Activity } from '#shared/app/contract';
import { text, textOf } from '#shared/log/content';
import type { Draft } from '#shared/log/events';
import { describeDifference } from '#shared/replay/departures';
import { type Deed, departs, isDeed, planRebuild, type RecordedScreen } from '#shared/replay/rebuild';
import { describeCall } from '#shared/tools/calls';
import { answerOpenCalls, useTool } from '../calls';
import { storePicture, toParts } from '../pictures';
import { SKIPPED_AFTER_TAKEOVER } from '../prompts';
import { toolContext, type Workplace } from '../run';
import { takeScreenshot } from '../tools/computer';
import { ToolError } from '../tools/tool';
import { repeatChore } from './chores';
import { LiveScreen } from './live-screen';

/** Once one action has failed, many may. */
const TOLD_PROBLEMS = 5;
const EXIT_STATUS = /\[exit status \d+\]$/;

type Rebuilt = Draft<'rebuilt'>;

/** Returns how it went otherwise than in the recording, if it did. */
async function repeat(deed: Deed, place: Workplace): Promise<string | undefined> {
  if (deed.kind === 'chore') return repeatChore(deed.chore, place);
  const { call, result } = deed.step;
  // Its coordinates are in the screenshots of its own turn, whatever model the fork has.
  const context = { ...toolContext(place), view: deed.turn.envelope.setup.view };
  const works = await useTool(call, context).then(
    (output) => !EXIT_STATUS.test(output.text ?? ''),
    (error: unknown) => (error instanceof ToolError && !place.signal.aborted ? false : Promise.reject(error)),
  );
  const worked = result?.isError === false && !EXIT_STATUS.test(textOf(result.parts));
  if (works === worked) return undefined;
  const [now, then] = works ? ['worked', 'failed'] : ['failed', 'worked'];
  return `“${describeCall(call)}” of turn ${deed.turn.number} ${now} here, but ${then} in the recording.`;
}

async function compare(
  screen: RecordedScreen,
  actionsAfter: number,
  liveScreen: LiveScreen,
  { journal }: Workplace,
): Promise<Pick<Rebuilt, 'compared' | 'difference'>> {
  const comparison = await liveScreen.compare(screen, await liveScreen.look());
  if (!comparison) return {};
  const { frame, regions, excused } = comparison;
  const compared = { excused, actionsAfter };
  if (regions.length === 0) return { compared };
  const { ref: replayed } = await storePicture(journal, { kind: 'screenshot', frame });
  return { compared, difference: { recorded: screen.ref, replayed, regions } };
}

async function rebuild(place: Workplace, onActivity: (activity: Activity) => void): Promise<Rebuilt> {
  const { journal, sandbox, gate, signal } = place;
  const moves = planRebuild(journal.conversation);
  const total = moves.filter(isDeed).length;
  const liveScreen = new LiveScreen(journal.images, place);
  const rebuilt: Rebuilt = { type: 'rebuilt', actions: 0, problems: [] };
  for (const move of moves) {
    await gate.whileHeld(signal);
    if (isDeed(move)) {
      onActivity({ kind: 'rebuilding', done: rebuilt.actions++, total });
      const problem = await repeat(move, place);
      if (problem && rebuilt.problems.length < TOLD_PROBLEMS) rebuilt.problems.push(problem);
    } else if (move.kind === 'settle') await sandbox.capture(signal);
    else if (move.kind === 'wait') await liveScreen.wait(move.seconds, move.until);
    else Object.assign(rebuilt, await compare(move.screen, total - rebuilt.actions, liveScreen, place));
  }
  return rebuilt;
}

function departureNote({ difference, problems }: Rebuilt): string {
  return [
    'This desktop was rebuilt by repeating your earlier actions, and it is not the same as the one you saw.',
    ...(difference
      ? [`The screen differs from your last screenshot in ${describeDifference(difference)}.`]
      : []),
    ...problems,
    'Check before you rely on what you saw earlier. This is the screen after the rebuild.',
  ].join(' ');
}

/**
 * Brings a fork's new desktop to where its log ends, with no model. If it departs from the recording, the run
 * pauses for a person before anything is spent, and the model is told. Stop makes it throw.
 */
export async function rebuildDesktop(
  place: Workplace,
  onActivity: (activity: Activity | null) => void,
): Promise<void> {
  const { journal, gate, signal } = place;
  const rebuilt = await rebuild(place, onActivity);
  onActivity(null);
  if (departs(rebuilt)) gate.pause();
  journal.append(rebuilt);
  await gate.whileHeld(signal);
  if (departs(rebuilt)) {
    const screen = await toParts(journal, await takeScreenshot(toolContext(place)));
    journal.append({ type: 'message', from: 'app', parts: [text(departureNote(rebuilt)), ...screen] });
  }
  // The calls of a reply that the fork was given, which were meant for an untouched desktop.
  if (journal.conversation.run.wasTakenOver) answerOpenCalls(journal, SKIPPED_AFTER_TAKEOVER);
  journal.append({ type: 'went_live' });
}
