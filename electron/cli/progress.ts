import type { Activity } from '#shared/app/contract';
import { countOf } from '#shared/budget/selection';
import type { ImageReport } from '#shared/desktop/image-check';
import { formatBytes, oneLine, plural } from '#shared/format';
import type { Conversation } from '#shared/log/conversation';
import type { SessionEvent } from '#shared/log/events';
import { formatKeep } from '#shared/log/options';
import { imagesLeftBehind } from '#shared/log/transcript';
import { describeBlock } from '#shared/network/blocks';
import { describeDifference } from '#shared/replay/departures';
import { describeRebuilt } from '#shared/replay/rebuild';
import { describeCall } from '#shared/tools/calls';
import { note } from './output';

/** Marks the lines of someone else's text, so that none can pass for a line of ours. */
const GUTTER = '  | ';

const ACTIONS_PER_LINE = 10;

export function checklist({ checks }: ImageReport): string[] {
  return checks.map(({ passed, message }) => `${passed ? 'ok  ' : 'FAIL'}  ${message}`);
}

function describeEvent(event: SessionEvent, conversation: Conversation): string[] {
  const { turns, history } = conversation;
  switch (event.type) {
    case 'request': {
      if (conversation.header?.replay) return [`Turn ${turns.length}`];
      const images = `${countOf(event.sent)} of ${plural(history.images.length - imagesLeftBehind(history), 'image')}`;
      return [`Turn ${turns.length}: ${images}, ${formatBytes(event.bytes)}`];
    }
    case 'reply':
      return event.content.flatMap((block) => {
        if (block.type === 'text') return GUTTER + block.text;
        return block.type === 'tool_use' && !event.discarded ? `  > ${describeCall(block)}` : [];
      });
    case 'result':
      return event.parts.flatMap((part) =>
        event.isError && part.type === 'text' ? `  ! ${oneLine(part.text)}` : [],
      );
    case 'compared': {
      const { difference, excused: regions = [] } = event;
      return [
        ...(difference ? [`  ≠ The screen differs: ${describeDifference(difference)}`] : []),
        ...(regions.length > 0
          ? [`  ≈ Ignored, as it moves by itself: ${describeDifference({ regions })}`]
          : []),
      ];
    }
    case 'rebuilt':
      return [describeRebuilt(event), ...event.problems.map((problem) => `warning: ${problem}`)];
    case 'budget':
      return [event.reason ?? `N is now ${formatKeep(event.budget.keep)}.`];
    case 'verdict':
      return [`Judge: ${event.verdict.result}. ${oneLine(event.verdict.reason)}`];
    case 'agent_spawned':
      return [`  Started agent ${event.agent}.`];
    case 'image_lost':
      return [`warning: image ${event.id.slice(0, 12)} is left out: ${event.reason}.`];
    case 'host_blocked': {
      const remedy = `To let it through: afterimage allow ${conversation.header?.id} ${event.host}`;
      return [`blocked: ${describeBlock(event)}${event.privateAddress ? '' : ` ${remedy}`}`];
    }
    case 'image_checked':
      return checklist(event.report);
    case 'notice':
      return [`${event.level}: ${event.text}`];
    default:
      return [];
  }
}

export function noteEvent(event: SessionEvent, conversation: Conversation): void {
  for (const line of describeEvent(event, conversation)) note(line.replaceAll('\n', `\n${GUTTER}`));
}

export function noteActivity(activity: Activity | null): void {
  if (activity?.kind === 'building') note(`[${activity.step}/${activity.steps}] ${oneLine(activity.line)}`);
  if (activity?.kind === 'checking') note('Checking the image.');
  if (activity?.kind === 'starting') note('Starting the desktop.');
  if (activity?.kind === 'rebuilding' && activity.done % ACTIONS_PER_LINE === 0)
    note(`Rebuilding the desktop: action ${activity.done + 1} of ${activity.total}.`);
  if (activity?.kind === 'waiting') note(`Waiting for ${activity.what}.`);
  if (activity?.kind === 'retrying') {
    note(`${activity.reason} Trying again in ${Math.ceil((activity.until - Date.now()) / 1000)} s.`);
  }
}
