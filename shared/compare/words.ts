import { type Selection, selectionOf } from '../budget/selection';
import type { ToolCall } from '../log/content';
import { withoutFiller } from '../log/left-out';
import { formatKeep } from '../log/options';
import { nameImages } from '../plan/budget-words';
import { describeCall } from '../tools/calls';
import type { Comparison, Moment } from './compare';

// What a comparison says, in the window and in a terminal alike.

export function headlineOf({ firstDifference, difference, a }: Comparison): string {
  if (!difference) return 'No difference was found in what the two runs did.';
  const how = {
    action: 'they act differently',
    answer: 'they answer in different words',
    ended: a.at ? 'B has ended, and A goes on' : 'A has ended, and B goes on',
  };
  return `The runs part at turn ${firstDifference}: ${how[difference]}.`;
}

/** The images that one run was sent there, and that the other had elided. */
export function sentOnlyTo(one: Moment | null, other: Moment | null): Selection {
  return (one?.sent ?? []).flatMap(([first, last]) =>
    (other?.elided ?? []).flatMap(([from, to]): Selection => {
      const [start, end] = [Math.max(first, from), Math.min(last, to)];
      return start <= end ? [[start, end]] : [];
    }),
  );
}

function describeEdge(name: string, images: Selection): string[] {
  return images.length > 0 ? [`only ${name} was sent ${nameImages(images)}`] : [];
}

/** How what they were sent bears on that. */
export function detailsOf({ firstDifference, sentDifferences: [earliest], a, b }: Comparison): string[] {
  if (!earliest) return ['No difference was found in what they were sent.'];
  const isEarlier = firstDifference !== null && earliest.turn < firstDifference;
  const edges = [...describeEdge('A', sentOnlyTo(a.at, b.at)), ...describeEdge('B', sentOnlyTo(b.at, a.at))];
  return [
    `What they were sent begins to differ ${isEarlier ? 'earlier, ' : ''}at turn ${earliest.turn}.`,
    ...(edges.length > 0 ? [`Where they part, ${edges.join(', and ')}.`] : []),
  ];
}

export function describeBudget({ keep, pins }: Moment): string {
  if (keep === null) return 'the agent’s own choice of images';
  return `N = ${formatKeep(keep)}${pins.length > 0 ? `, ${nameImages(selectionOf(pins))} pinned` : ''}`;
}

/** A call's label, or all of its input where a label would hide the difference. */
export function spellCall(call: ToolCall, others: ToolCall[]): string {
  const label = describeCall(call);
  const input = JSON.stringify(call.input ?? {});
  const isTwin = (other: ToolCall): boolean => describeCall(other) === label;
  const twins = others.filter(isTwin);
  const hides = twins.length > 0 && twins.every((twin) => JSON.stringify(twin.input ?? {}) !== input);
  return withoutFiller(hides || (label === call.name && input !== '{}') ? `${call.name} ${input}` : label);
}
