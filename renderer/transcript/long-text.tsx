import type { ReactNode } from 'react';
import { withoutFiller } from '#shared/log/left-out';
import { Markdown } from '../ui/Markdown';

const SHORT_ENOUGH = 280;

/** Text that is there for the record. When it is long, one line of it shows until it is opened. */
export function Folded(props: { text: string; isMarkdown?: boolean }): ReactNode {
  const text = withoutFiller(props.text);
  const whole = (
    <div ref={focusableIfOverflowing} className="prose">
      {props.isMarkdown ? <Markdown text={text} /> : text}
    </div>
  );
  if (text.length <= SHORT_ENOUGH) return whole;
  const start = text.slice(0, SHORT_ENOUGH);
  return (
    <details className="folded">
      <summary className="truncated">{props.isMarkdown ? <Markdown text={start} inline /> : start}</summary>
      {whole}
    </details>
  );
}

/** A ref for a box of limited height. While its text overflows, the keyboard can reach it to scroll. */
export function focusableIfOverflowing(box: HTMLElement | null): (() => void) | undefined {
  if (!box) return undefined;
  const observer = new ResizeObserver(() => {
    if (box.scrollHeight > box.clientHeight) box.tabIndex = 0;
    else box.removeAttribute('tabindex');
  });
  observer.observe(box);
  return () => observer.disconnect();
}
