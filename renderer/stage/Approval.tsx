import type { ReactNode } from 'react';
import type { SessionListing } from '#shared/app/contract';
import type { ToolCall } from '#shared/log/content';
import { describeCall, type PointerMark, pointerMark } from '#shared/tools/calls';
import { report, service } from '../state/link';
import { useLog } from '../state/log';

/** A label is cut short, and nobody should allow a command whose end they cannot read. */
function inputOf({ input }: ToolCall): string {
  return Object.entries(input ?? {})
    .map(([name, value]) => `${name}: ${typeof value === 'string' ? value : JSON.stringify(value)}`)
    .join('\n');
}

interface ApprovalProps {
  session: SessionListing;
  /** Whether each answer's initial is a key for it. */
  showsKeys?: boolean;
}

export function Approval({ session, showsKeys }: ApprovalProps): ReactNode {
  const call = useAwaitedCall(session);
  if (!call) return null;
  const answer = (label: string, allowed: boolean): ReactNode => (
    <button
      type="button"
      className={allowed ? 'button primary' : 'button'}
      // The second half of a double click must not answer for the next action.
      onClick={({ detail }) => detail < 2 && answerAwaited(session, allowed)}
    >
      {label}
      {showsKeys && <kbd>{label[0]}</kbd>}
    </button>
  );
  return (
    <section className="approval" aria-label="Approval" aria-live="polite">
      <div className="approval-action">
        <strong className="truncated">{describeCall(call)}</strong>
        {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, and the keyboard must reach its end */}
        <pre tabIndex={0}>{inputOf(call)}</pre>
      </div>
      {answer('Decline', false)}
      {answer('Allow', true)}
    </section>
  );
}

/** The call that waits for leave to run. */
function useAwaitedCall({ awaiting }: SessionListing): ToolCall | undefined {
  return useLog((log) => log.conversation.openSteps.find(({ call }) => call.id === awaiting)?.call);
}

export function useAwaitedMarks(session: SessionListing): PointerMark[] {
  const call = useAwaitedCall(session);
  const mark = call && pointerMark(call);
  return mark ? [mark] : [];
}

export function answerAwaited({ id, awaiting }: SessionListing, allowed: boolean): void {
  if (awaiting) report(service.call('approve', { session: id, call: awaiting, allowed }));
}
