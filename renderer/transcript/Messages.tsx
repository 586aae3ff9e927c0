import type { ReactNode } from 'react';
import type { Part } from '#shared/content';
import type { EventOf } from '#shared/events';

export function textOf(parts: Part[]): string {
  return parts.flatMap((part) => (part.type === 'text' ? part.text : [])).join('\n');
}

export function Messages({ messages }: { messages: EventOf<'message'>[] }): ReactNode {
  return messages.map(({ from, parts }, index) => (
    <div key={index} className={`message from-${from}`}>
      <span className="speaker">{from === 'user' ? 'You' : 'Afterimage, to the model'}</span>
      <p className="prose">{textOf(parts) || 'An image.'}</p>
    </div>
  ));
}
