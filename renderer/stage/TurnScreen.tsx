import type { ReactNode } from 'react';
import type { SessionListing } from '#shared/contract';
import { screenshotSeen } from '#shared/plan';
import { useConversation } from '../state/log';
import { marksOf, Screenshot } from '../ui/Screenshot';
import { Notice } from './Notice';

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
        label={`The screen that the model saw in turn ${number}`}
        marks={marksOf(turn)}
      />
    );
  }
  return (
    <Notice kind="empty" title={number === 1 ? 'It starts from the task alone' : 'Working from text alone'}>
      {number === 1 && session.task && <blockquote>{session.task}</blockquote>}
      <p>The model was sent no screenshot in this turn.</p>
    </Notice>
  );
}
