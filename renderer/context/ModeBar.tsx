import { type ReactNode, useMemo } from 'react';
import type { SessionListing } from '#shared/app/contract';
import { unknownsOf } from '#shared/findings/unknowns';
import { plural } from '#shared/format';
import type { Conversation } from '#shared/log/conversation';
import { formatKeep } from '#shared/log/options';
import { isByHand } from '#shared/log/transcript';
import { areUnsent, isInferred } from '../other-agents/evidence';
import { setMode, usePreview } from '../state/preview';
import { Segments } from '../ui/form';
import { PinList } from './PinList';
import type { Plans } from './usePlans';

const REASONING =
  'This model ties its thinking to the exact prompt before it. Eliding an image edits that prompt, so the ' +
  'thinking that follows the image is dropped.';

/** What to call the record, and what it is. */
function describeRecord({ turns, run }: Conversation): [name: string, meaning: string] {
  if (run.awaitsTask) return ['As planned', 'What a run would send. Calls by hand send nothing.'];
  if (areUnsent(turns)) return ['As planned', 'What a run would send. A replay sends nothing.'];
  const byHand = turns.filter(isByHand).length;
  if (byHand > 0)
    return ['As sent', `What was sent, after ${plural(byHand, 'call')} by hand that sent nothing.`];
  const inferred = turns.filter(isInferred).length;
  if (inferred === 0) return ['As sent', 'What each turn really sent.'];
  if (inferred === turns.length) return ['Inferred', 'Worked out from a history: the log has no requests.'];
  return ['As sent', `What was sent, but for ${plural(inferred, 'turn')} inferred from a later one.`];
}

interface ModeBarProps {
  session: SessionListing;
  plans: Plans;
}

export function ModeBar({
  session,
  plans: { whatIf, model, conversation, asSent },
}: ModeBarProps): ReactNode {
  // The turns grow in place. `asSent` is new when they do, and not when the slider moves.
  const [name, meaning] = useMemo(() => describeRecord(conversation), [conversation, asSent]);
  const unknowns = useMemo(() => unknownsOf({ model, conversation }), [model, conversation, asSent]);
  const modes = [
    ['as-sent', name],
    ['what-if', 'What if'],
  ] as const;
  const mode = usePreview((preview) => preview.mode);
  return (
    <div className="mode-bar">
      <Segments label="What the rows show" choices={modes} value={mode} onChange={setMode} />
      <p className="mode-meaning truncated">
        {whatIf ? `What each turn would send at N = ${formatKeep(whatIf.keep)}.` : meaning}
      </p>
      {model.bindsThinking && !whatIf?.serverClearing && (
        <p className="hint truncated" title={REASONING}>
          Eliding drops later reasoning.
        </p>
      )}
      {unknowns.length > 0 && (
        <p className="hint truncated" title={unknowns.map(({ sentence }) => sentence).join('\n')}>
          Not known: {unknowns.map((unknown) => unknown.name).join(', ')}.
        </p>
      )}
      <PinList session={session} />
    </div>
  );
}
