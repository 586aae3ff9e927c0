import type { ReactNode } from 'react';
import type { SessionListing } from '#shared/app/contract';
import { useConversation, useLog } from '../state/log';
import { Markdown } from '../ui/Markdown';
import { narrateNow, narrateTurn } from './narration';
import type { Playback } from './playback/usePlayback';

const MOST_ACTIONS = 3;
/** Past this many characters the type is smaller, so that more of a long answer shows. */
const LONG_SENTENCE = 110;
/** More than ever fits. Another agent's text can run to megabytes. */
const MOST_CHARACTERS = 1000;

export function Caption({ session, playback }: { session: SessionListing; playback: Playback }): ReactNode {
  const turn = useConversation().turns[playback.turn - 1];
  const activity = useLog((log) => log.activity);
  const delay = useLog((log) => log.delay);
  const isNow =
    playback.isFollowing || (!turn?.reply && session.state === 'running' && playback.turn === playback.turns);
  const { status, sentence, isStreaming, actions } =
    turn && !isNow ? narrateTurn(turn) : narrateNow(session, turn, activity, delay);
  const more = actions.length - MOST_ACTIONS;
  return (
    <section className="caption" aria-label="Caption" aria-live="polite" aria-busy={isStreaming}>
      <div className="caption-deeds">
        {status && (
          <strong className={`caption-status tone-${status.tone}`}>
            {isStreaming && <span className="dot pulsing" />}
            {status.label}
          </strong>
        )}
        {actions.slice(0, MOST_ACTIONS).map(({ words, mishap }, index) => (
          <span key={index} className={`caption-action truncated ${mishap ? 'tone-error' : 'tone-accent'}`}>
            {mishap && `✕ ${mishap}: `}
            {words}
          </span>
        ))}
        {more > 0 && <span className="caption-more">and {more} more</span>}
      </div>
      <div className={isStreaming ? 'caption-words streaming' : 'caption-words'}>
        <p className={sentence.length > LONG_SENTENCE ? 'long' : undefined}>
          {isStreaming ? (
            sentence.slice(-MOST_CHARACTERS)
          ) : (
            <Markdown inline text={sentence.slice(0, MOST_CHARACTERS)} />
          )}
        </p>
      </div>
    </section>
  );
}
