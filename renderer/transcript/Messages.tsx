import type { ReactNode } from 'react';
import { textOf } from '#shared/log/content';
import type { EventOf } from '#shared/log/events';
import { useLog } from '../state/log';
import { clipped } from '../ui/clipped';
import { Markdown } from '../ui/Markdown';
import { Attachments } from './Attachments';
import { Folded, focusableIfOverflowing } from './long-text';

const SPEAKERS: Record<EventOf<'message'>['from'], string> = {
  user: 'You',
  app: 'Afterimage, to the model',
  agent: 'Another agent',
};

interface MessagesProps {
  messages: EventOf<'message'>[];
  /** Whether they are a fresh prompt, which mostly repeats the one before. */
  isFresh?: boolean;
}

export function Messages({ messages, isFresh }: MessagesProps): ReactNode {
  const isOtherAgent = useLog((log) => log.origin !== undefined);
  const user = isFresh ? 'Fresh prompt' : 'User';
  return messages.map(({ from, parts }, index) => {
    const text = clipped(textOf(parts));
    return (
      <div key={index} className={`message from-${from}`}>
        <span className="speaker">{isOtherAgent && from === 'user' ? user : SPEAKERS[from]}</span>
        {from === 'app' || isFresh ? (
          <Folded text={text} />
        ) : (
          text && (
            <div ref={focusableIfOverflowing} className="prose">
              {from === 'agent' ? <Markdown text={textOf(parts)} /> : text}
            </div>
          )
        )}
        <Attachments parts={parts} />
      </div>
    );
  });
}
