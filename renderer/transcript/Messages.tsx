import type { ReactNode } from 'react';
import { textOf } from '#shared/content';
import type { EventOf } from '#shared/events';
import { Folded } from './Folded';

const SPEAKERS: Record<EventOf<'message'>['from'], string> = {
  user: 'You',
  app: 'Afterimage, to the model',
  agent: 'Another agent',
};

export function Messages({ messages }: { messages: EventOf<'message'>[] }): ReactNode {
  return messages.map(({ from, parts }, index) => {
    const text = textOf(parts) || 'An image.';
    return (
      <div key={index} className={`message from-${from}`}>
        <span className="speaker">{SPEAKERS[from]}</span>
        {from === 'app' ? <Folded text={text} /> : <p className="prose">{text}</p>}
      </div>
    );
  });
}
