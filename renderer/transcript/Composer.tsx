import type { ReactNode } from 'react';
import type { SessionListing } from '#shared/app/contract';
import type { SessionState } from '#shared/log/overview';
import { countPins } from '#shared/plan/attachments';
import { AttachButton, AttachDrop, AttachTray, pasteInto } from '../attach/Attach';
import { useUnsentImages } from '../attach/unsent-images';
import { service } from '../state/link';
import { useLog } from '../state/log';
import { selectTurn } from '../state/selection';
import { useUnsent } from '../state/unsent';
import { Problem, submitOnEnter, useSubmit } from '../ui/forms/fields';

const PROMPTS: Record<SessionState, string> = {
  running: 'Message Claude as it works',
  idle: 'Follow up on this desktop',
  closed: 'Follow up',
};

export function Composer({ session }: { session: SessionListing }): ReactNode {
  const [text, setText] = useUnsent(`message.${session.id}`);
  const unsent = useUnsentImages(`message.${session.id}`);
  const keep = useLog((log) => log.conversation.budget.keep);
  const pins = useLog((log) => countPins(log.conversation));
  // A task needs words, and a later message does not.
  const blank = text.trim() === '' && (unsent.images.length === 0 || session.awaitsTask);
  const { submit, busy, problem } = useSubmit(async () => {
    if (blank) return;
    await unsent.sendWith((attach) =>
      service.call('send', { session: session.id, text: text.trim() && text, attach }),
    );
    setText(undefined);
    selectTurn(null);
  });

  return (
    <form className="composer" onSubmit={submit}>
      <Problem text={problem} />
      <AttachTray unsent={unsent} keep={keep} pins={pins} />
      <div className="control-row">
        <textarea
          aria-label="Message"
          rows={1}
          placeholder={session.awaitsTask ? 'What should Claude do here?' : PROMPTS[session.state]}
          readOnly={busy}
          value={text}
          onChange={(event) => setText(event.target.value)}
          onKeyDown={submitOnEnter}
          onPaste={pasteInto(unsent)}
        />
        <AttachButton unsent={unsent} />
        <button type="submit" className="button" disabled={busy || blank}>
          Send
        </button>
      </div>
      <AttachDrop unsent={unsent} takesStrays={!session.takenOver} />
    </form>
  );
}
