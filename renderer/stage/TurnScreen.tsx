import type { ReactNode } from 'react';
import type { SessionListing } from '#shared/app/contract';
import { screenshotSeen } from '#shared/plan/plan';
import { useConversation } from '../state/log';
import { Empty } from '../ui/PaneState';
import { marksOf, Screenshot } from '../ui/Screenshot';

/** Always from the record: the model's clicks answer what it was sent, whatever the slider previews. */
export function TurnScreen({ session, number }: { session: SessionListing; number: number }): ReactNode {
  const conversation = useConversation();
  const turn = conversation.turns[number - 1];
  const seen = turn?.request && screenshotSeen(conversation, turn.request);
  if (turn && seen) {
    return (
      <Screenshot
        session={session.id}
        image={seen.image.ref}
        absence={seen.image.absence}
        variant="full"
        label={`The screen that ${turn.request?.byHand ? 'a model would see' : 'the model saw'} in turn ${number}`}
        marks={marksOf(turn)}
      />
    );
  }
  if (turn?.request?.byHand)
    return (
      <Empty icon="present" title="A call by hand">
        A model would have been sent no screenshot before it.
      </Empty>
    );
  return (
    <Empty icon="present" title={number === 1 ? 'It starts from the task alone' : 'Working from text alone'}>
      {number === 1 && session.task && <q className="stage-task">{session.task}</q>}
      The model was sent no screenshot in this turn.
    </Empty>
  );
}
