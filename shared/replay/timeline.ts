import type { Image } from '../log/content';
import type { Conversation } from '../log/conversation';
import type { EventOf, StartChore } from '../log/events';
import type { Step, Turn } from '../log/transcript';

/** What was done to a desktop by anyone but the model. */
export type Chore = EventOf<StartChore['type'] | 'supplied'>;

/** Something that happened to a session's desktop. */
export type Moment =
  | { kind: 'step'; step: Step; turn: Turn }
  | { kind: 'chore'; chore: Chore }
  /** A screenshot that no call asked for, as after a take-over. */
  | { kind: 'shown'; image: Image; turn: Turn | undefined }
  /** An empty desktop took the place of the one before. */
  | { kind: 'replaced'; turn: Turn | undefined };

/** In the order of the log. A step stands where its result does. */
export function* timelineOf({ events, turns }: Conversation): Generator<Moment> {
  let turn: Turn | undefined;
  let container: string | undefined;
  let isRebuilding = false;
  for (const event of events) {
    switch (event.type) {
      case 'request':
        turn = turns[turn?.number ?? 0];
        break;
      case 'result': {
        const step = turn?.steps.find(({ result }) => result === event);
        if (turn && step) yield { kind: 'step', step, turn };
        break;
      }
      case 'profile_loaded':
      case 'copied':
      case 'set_up':
      case 'pages_opened':
      case 'supplied':
        yield { kind: 'chore', chore: event };
        break;
      case 'message': {
        const image =
          event.from === 'app' ? event.parts.findLast((part) => part.type === 'image') : undefined;
        if (image?.kind === 'screenshot') yield { kind: 'shown', image, turn };
        break;
      }
      case 'forked':
      case 'went_live':
        isRebuilding = event.type === 'forked';
        break;
      case 'desktop_opened':
        // A fork's desktop is the original's again, in another container.
        if (container && container !== event.container && !isRebuilding) yield { kind: 'replaced', turn };
        container = event.container;
        break;
    }
  }
}

/** The chores that came after each step. Those before the first are under undefined. */
export function choresByStep(conversation: Conversation): Map<Step | undefined, Chore[]> {
  const chores = new Map<Step | undefined, Chore[]>();
  let last: Step | undefined;
  let isReplaced = false;
  for (const moment of timelineOf(conversation)) {
    if (moment.kind === 'step') last = moment.step;
    // Nothing that the model did rests on a desktop that went before its first step.
    if (moment.kind === 'replaced' && !last) chores.clear();
    else if (moment.kind === 'replaced') isReplaced = true;
    // A replay keeps its one desktop, which has had the chores that a later one started with.
    if (moment.kind === 'chore' && (!isReplaced || moment.chore.type === 'supplied'))
      chores.set(last, [...(chores.get(last) ?? []), moment.chore]);
  }
  return chores;
}

export function describeChore(chore: StartChore | Chore): string {
  if (chore.type === 'set_up') return 'A set-up command';
  if (chore.type === 'profile_loaded') return `The profile ${JSON.stringify(chore.name)}`;
  if (chore.type === 'copied') return `The copy of ${JSON.stringify(chore.name)}`;
  if (chore.type === 'pages_opened') return 'The page';
  if (chore.kind === 'file')
    return `The dropped ${chore.isFolder ? 'folder' : 'file'} ${JSON.stringify(chore.name)}`;
  return chore.kind === 'input' ? 'A take-over’s input' : 'Text for the clipboard';
}
