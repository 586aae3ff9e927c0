import './budget.css';
import { type ReactNode, useId, useRef } from 'react';
import type { SessionListing } from '#shared/app/contract';
import { type Budget, formatKeep, type Keep, sameBudget } from '#shared/log/options';
import { hasLiveSlider } from '#shared/log/overview';
import { isRange, leastOf, withKeep } from '#shared/plan/least';
import { conversationUnder } from '#shared/plan/what-if';
import {
  appliesOnRelease,
  applyBudget,
  chooseBudget,
  isLive,
  passUnchanged,
  releaseSlider,
} from '../../state/commands';
import { report } from '../../state/link';
import { useConversation } from '../../state/log';
import { previewBudget, setExploring, usePreview } from '../../state/preview';
import { Switch } from '../../ui/forms/fields';
import { NumberField } from '../../ui/forms/NumberField';
import { KEEPS } from '../../ui/forms/number-kinds';
import { Options } from '../options/Options';
import { useTriedBudget } from '../usePlans';
import { LeastThumb } from './LeastThumb';
import { Slider } from './Slider';
import { SweepEffect } from './SweepEffect';
import { ceilingFor } from './scale';

export function BudgetControl({ session }: { session: SessionListing }): ReactNode {
  const conversation = useConversation();
  const label = useId();
  const exploring = usePreview((preview) => preview.exploring);
  const applied = conversation.budget;
  const budget = useTriedBudget() ?? applied;
  const ceiling = ceilingFor(conversationUnder(conversation, budget).history.images.length);
  /** N may pass below M, or over All, and M is still there when it comes back. */
  const beforeDrag = useRef<Budget>(undefined);

  function moveKeep(keep: Keep): void {
    beforeDrag.current ??= budget;
    previewBudget({ ...budget, keep, batch: withKeep(beforeDrag.current, keep).batch });
  }

  function release(): void {
    beforeDrag.current = undefined;
    report(releaseSlider(session));
  }

  return (
    <div className="budget">
      <div className="budget-line">
        <h2 id={label}>Only send N most recent images</h2>
        <NumberField
          className="keep-field"
          aria-label="N"
          kind={KEEPS}
          value={budget.keep}
          onChange={(keep) => chooseBudget(session, withKeep(budget, keep))}
          onFocus={({ target }) => target.select()}
        />
        <Options session={session} budget={budget} />
      </div>
      <div className="thumbs">
        <Slider
          labelledBy={label}
          keep={budget.keep}
          least={isRange(budget) ? leastOf(budget) : undefined}
          applied={session.origin ? session.applied?.keep : applied.keep}
          ceiling={ceiling}
          onMove={moveKeep}
          onRelease={release}
        />
        <LeastThumb budget={budget} ceiling={ceiling} onMove={previewBudget} onRelease={release} />
      </div>
      <div className="budget-line hint">
        <Effect session={session} budget={budget} applied={applied} />
        {appliesOnRelease(session) && (
          <Switch label="Explore without applying" on={exploring} onChange={setExploring} />
        )}
      </div>
    </div>
  );
}

interface EffectProps {
  session: SessionListing;
  budget: Budget;
  applied: Budget;
}

/** Says what the slider's position means for the next request. */
function Effect({ session, budget, applied }: EffectProps): ReactNode {
  const held = usePreview((preview) => preview.held);
  const exploring = usePreview((preview) => preview.exploring);
  const inForce = `N = ${formatKeep(applied.keep)}`;
  if (hasLiveSlider(session)) return <ProxyEffect session={session} />;
  if (session.origin) return <span>Drag to see what Afterimage would have sent.</span>;
  if (session.replay) return <span>▾ The recording used {inForce}. Dragging only previews.</span>;
  if (!isLive(session)) return <span>▾ The session ended at {inForce}. Dragging only previews.</span>;
  if (session.inSweep) return <SweepEffect session={session} budget={budget} applied={applied} />;
  if (sameBudget(budget, applied)) return <span>▾ The next request uses {inForce}.</span>;
  if (held && !exploring) return <span>Let go to apply it.</span>;
  const onlyOptions = budget.keep === applied.keep;
  return (
    <span>
      ▾ {onlyOptions ? 'Options not applied' : `Still ${inForce}`}.{' '}
      <button type="button" className="link" onClick={() => report(applyBudget(session, budget))}>
        {onlyOptions ? 'Apply' : `Apply ${formatKeep(budget.keep)}`}
      </button>
    </span>
  );
}

/** The same for an agent that is being recorded, which may have no budget at all. */
function ProxyEffect({ session }: { session: SessionListing }): ReactNode {
  const { held, exploring } = usePreview();
  const tried = useTriedBudget();
  const { applied } = session;
  if (held && !exploring) return <span>Let go to apply it to the agent.</span>;
  if (tried && !(applied && sameBudget(tried, applied))) {
    return (
      <span>
        Not applied.{' '}
        <button type="button" className="link" onClick={() => report(applyBudget(session, tried))}>
          Apply {formatKeep(tried.keep)}
        </button>
      </span>
    );
  }
  if (!applied) return <span>Requests pass unchanged. Drag to apply N.</span>;
  return (
    <span>
      ▾ The proxy applies N = {formatKeep(applied.keep)}.{' '}
      <button type="button" className="link" onClick={() => report(passUnchanged(session))}>
        Turn off
      </button>
    </span>
  );
}
