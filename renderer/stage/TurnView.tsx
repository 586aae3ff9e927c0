import type { ReactNode } from 'react';
import type { SessionListing } from '#shared/app/contract';
import type { Turn } from '#shared/log/transcript';
import { screenshotSeen } from '#shared/plan/plan';
import { isInferred } from '../context/evidence';
import { isExport } from '../host';
import { startPlaying } from '../present/presenting';
import { useConversation } from '../state/log';
import { selectTurn, useSelection } from '../state/selection';
import { TurnScreen } from './TurnScreen';

interface TurnViewProps {
  session: SessionListing;
  number: number;
}

function provenanceOf({ replay }: SessionListing, turn: Turn | undefined): string {
  if (turn?.request?.byHand) return 'before a call by hand';
  if (replay) return 'before its actions';
  return turn && isInferred(turn) ? 'as inferred from a later history' : 'as the model saw it';
}

export function TurnView({ session, number }: TurnViewProps): ReactNode {
  const conversation = useConversation();
  const isSelected = useSelection((selection) => selection.turn !== null);
  const turn = conversation.turns[number - 1];
  const seen = turn?.request && screenshotSeen(conversation, turn.request);
  return (
    <>
      <div className="stage-screen">
        <TurnScreen session={session} number={number} />
      </div>
      <div className="stage-caption">
        {isExport && (
          <button type="button" className="button small primary play" onClick={startPlaying}>
            Play the session
          </button>
        )}
        <span>
          Turn {number}, {provenanceOf(session, turn)}
          {seen && ` · image ${seen.number}`}
        </span>
        {isSelected && (session.hasDesktop || session.state === 'running') && (
          <button type="button" className="button small" onClick={() => selectTurn(null)}>
            {session.hasDesktop ? 'Back to live' : 'Follow the run'}
          </button>
        )}
      </div>
    </>
  );
}
