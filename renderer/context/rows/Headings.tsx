import { type ReactNode, type Ref, useMemo } from 'react';
import type { SessionListing } from '#shared/app/contract';
import type { Savings } from '#shared/forecast/savings';
import { plural } from '#shared/format';
import type { Conversation } from '#shared/log/conversation';
import { isByHand } from '#shared/log/transcript';
import { formatRange } from '#shared/plan/least';
import { setMode, usePreview } from '../../state/preview';
import { Segments } from '../../ui/forms/fields';
import { useDetails } from '../details';
import { areUnsent, isInferred } from '../evidence';
import type { Plans } from '../usePlans';

/** What to call the record, and what it is if the name does not say. */
function describeRecord({ turns, run }: Conversation): [name: string, meaning?: string] {
  if (run.awaitsTask) return ['As planned', 'What a run would send. Calls by hand send nothing.'];
  if (areUnsent(turns)) return ['As planned', 'What a run would send. A replay sends nothing.'];
  const byHand = turns.filter(isByHand).length;
  if (byHand > 0)
    return ['As sent', `What was sent, after ${plural(byHand, 'call')} by hand that sent nothing.`];
  const inferred = turns.filter(isInferred).length;
  if (inferred === 0) return ['As sent'];
  if (inferred === turns.length) return ['Inferred', 'Worked out from a history: the log has no requests.'];
  return ['As sent', `What was sent, but for ${plural(inferred, 'turn')} inferred from a later one.`];
}

interface HeadingsProps {
  session: SessionListing;
  plans: Plans;
  savings?: Savings;
  /** The heading of the images, which is as wide as each row's. */
  stripRef: Ref<HTMLDivElement>;
}

/** The columns' names, and over the images the choice of what the rows show. */
export function Headings({ session, plans, savings, stripRef }: HeadingsProps): ReactNode {
  const { whatIf, model, conversation, asSent } = plans;
  // The turns grow in place. `asSent` is new when they do, and not when the slider moves.
  const [name, recordMeaning] = useMemo(() => describeRecord(conversation), [conversation, asSent]);
  const meaning = whatIf ? `N = ${formatRange(whatIf)}` : recordMeaning;
  const modes = [
    ['as-sent', name],
    ['what-if', 'What if'],
  ] as const;
  const mode = usePreview((preview) => preview.mode);
  const hasDetails = useDetails();
  return (
    <div className="row-columns row-headings">
      <span>Turn</span>
      {savings && (
        <span
          className="cell cell-asked"
          title="The images that the agent asked to send, before the proxy applied N"
        >
          Asked
        </span>
      )}
      <div ref={stripRef} className="mode-bar">
        <Segments label="What the rows show" choices={modes} value={mode} onChange={setMode} />
        <p className="mode-meaning truncated" title={meaning}>
          {meaning}
        </p>
        <button
          type="button"
          className="details-toggle"
          aria-label="More figures"
          aria-expanded={hasDetails}
          title="Reasoning, the share read from the cache, and the figures that the API reported"
          onClick={() => useDetails.setState(!hasDetails)}
        >
          More
        </button>
      </div>
      <span className="cell cell-tokens" title="An estimate of the input tokens">
        ≈ Tokens
      </span>
      <span className="cell cell-bytes" title="The size of the request">
        Bytes
      </span>
      <span
        className="cell"
        title={model.price ? 'What the turn costs. ≈ marks an estimate.' : 'The price is not known.'}
      >
        {session.scripted ? 'Simulated cost' : 'Cost'}
      </span>
      {savings && (
        <span
          className="cell cell-saved"
          title={`An estimate of the ${savings.saved.cost === null ? 'tokens' : 'money'} that the turn saved`}
        >
          ≈ Saved
        </span>
      )}
    </div>
  );
}
