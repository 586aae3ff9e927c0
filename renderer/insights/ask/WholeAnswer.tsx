import type { ReactNode } from 'react';
import type { ReplyBlock } from '#shared/log/content';
import { withoutFiller } from '#shared/log/left-out';
import { Dialog, DialogEnd } from '../../ui/Dialog';
import { Markdown } from '../../ui/Markdown';

interface WholeAnswerProps {
  title: string;
  content: readonly ReplyBlock[];
  onClose(): void;
}

/** Every block of an answer, in order and uncut. A card has room only for a label of each action. */
export function WholeAnswer({ title, content, onClose }: WholeAnswerProps): ReactNode {
  return (
    <Dialog title={title} className="whole-answer" onClose={onClose}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it */}
      <section aria-label="The answer’s blocks" tabIndex={0}>
        {content.map((block, index) => (
          <Block key={index} block={block} />
        ))}
      </section>
      <DialogEnd>Close</DialogEnd>
    </Dialog>
  );
}

function Block({ block }: { block: ReplyBlock }): ReactNode {
  switch (block.type) {
    case 'text':
      return <Passage name="Words" text={block.text} />;
    case 'thinking':
      return <Passage name={block.thinking ? 'Thinking' : 'Thinking, with no text'} text={block.thinking} />;
    case 'redacted_thinking':
      return <Passage name="Thinking, encrypted by the API" text="" />;
    case 'tool_use':
      return (
        <Passage name={`Action: ${block.name}`} text={JSON.stringify(block.input, null, 2) ?? ''} isCode />
      );
    case 'other':
      return <Passage name={block.block.type} text={JSON.stringify(block.block, null, 2)} isCode />;
  }
}

function Passage({ name, text, isCode }: { name: string; text: string; isCode?: boolean }): ReactNode {
  return (
    <div>
      <h3>{name}</h3>
      {isCode ? <pre>{withoutFiller(text)}</pre> : <Markdown text={text} uncut />}
    </div>
  );
}
