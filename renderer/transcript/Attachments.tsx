import type { ReactNode } from 'react';
import type { Image, Other, Part } from '#shared/log/content';
import { useLog } from '../state/log';
import { clipped } from '../ui/clipped';
import { Screenshot } from '../ui/Screenshot';
import { focusableIfOverflowing } from './long-text';

function labelOf({ kind, name, recalls }: Image): string {
  if (kind === 'attachment') return name ? `Attached: ${name}` : 'Attached';
  if (kind === 'file') return 'The image in the file';
  return recalls ? `Image ${recalls}, recalled` : 'An attached image';
}

/** The parts of a message or a result that are not text. */
export function Attachments({ parts }: { parts: Part[] }): ReactNode {
  const session = useLog((log) => log.session);
  if (!session || parts.every((part) => part.type === 'text')) return null;
  return (
    <div className="attachments">
      {parts.map((part, index) => {
        if (part.type === 'text') return null;
        if (part.type === 'other') return <UnknownBlock key={index} block={part.block} />;
        const picture = (
          <Screenshot
            key={index}
            session={session}
            image={part.ref}
            absence={part.absence}
            variant="thumbnail"
            label={labelOf(part)}
            loading="lazy"
            marks={[]}
          />
        );
        if (part.kind !== 'attachment') return picture;
        return (
          <figure key={index} title={part.name}>
            {picture}
            <figcaption className="hint" aria-hidden="true">
              {labelOf(part)}
            </figcaption>
          </figure>
        );
      })}
    </div>
  );
}

export function UnknownBlock({ block }: Pick<Other, 'block'>): ReactNode {
  return (
    <details className="unknown-block">
      <summary className="truncated hint">
        Unknown block <code>{block.type}</code>
      </summary>
      <pre ref={focusableIfOverflowing} className="output">
        {clipped(JSON.stringify(block, null, 2))}
      </pre>
    </details>
  );
}
