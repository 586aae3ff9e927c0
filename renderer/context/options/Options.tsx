import { type KeyboardEvent, type ReactNode, useEffect, useId, useRef, useState } from 'react';
import type { SessionListing } from '#shared/app/contract';
import type { Budget } from '#shared/log/options';
import { hasLiveSlider } from '#shared/log/overview';
import { isExport } from '../../host';
import { UseBudget } from '../../other-agents/UseBudgetDialog';
import { ProviderLine } from '../../settings/ProviderLine';
import { chooseBudget } from '../../state/commands';
import { useConversation } from '../../state/log';
import { FormatWeight } from './FormatWeight';
import { OptionFields, ProxyOptionFields } from './OptionFields';

interface OptionsProps {
  session: SessionListing;
  budget: Budget;
}

/** Not modal, and clear of the rows, so that they show each change as it is made. */
export function Options({ session, budget }: OptionsProps): ReactNode {
  const id = useId();
  const [open, setOpen] = useState(false);
  const opener = useRef<HTMLButtonElement>(null);

  function close(): void {
    // Moving the focus first lets a field that is being typed in finish.
    opener.current?.focus();
    setOpen(false);
  }

  useEffect(() => {
    if (!open) return undefined;
    const closeFromOutside = ({ target }: PointerEvent): void => {
      if (target instanceof Element && !target.closest('.options, .budget')) close();
    };
    document.addEventListener('pointerdown', closeFromOutside);
    return () => document.removeEventListener('pointerdown', closeFromOutside);
  }, [open]);

  const closeOnEscape = ({ key }: KeyboardEvent): void => {
    if (key === 'Escape') close();
  };

  return (
    <div className="options">
      <button
        ref={opener}
        type="button"
        className="button small"
        aria-expanded={open}
        aria-controls={id}
        onClick={() => setOpen(!open)}
        onKeyDown={closeOnEscape}
      >
        Options
      </button>
      {open && (
        <div
          id={id}
          className="options-sheet floating"
          role="dialog"
          aria-label="Options"
          onKeyDown={closeOnEscape}
        >
          <LiveFields session={session} budget={budget} />
          <ProviderLine />
          <UseBudget budget={budget} />
        </div>
      )}
    </div>
  );
}

function LiveFields({ session, budget }: OptionsProps): ReactNode {
  const conversation = useConversation();
  const latest = conversation.history.images.findLast(({ image }) => image.kind === 'screenshot');
  const choose = (chosen: Budget): void => chooseBudget(session, chosen);
  if (hasLiveSlider(session)) return <ProxyOptionFields budget={budget} onChange={choose} />;
  return (
    <OptionFields
      budget={budget}
      onChange={choose}
      canClear={!session.listing && !session.plainTools}
      hasSlider
    >
      {latest && !isExport && <FormatWeight session={session.id} image={latest.image.ref} budget={budget} />}
    </OptionFields>
  );
}
