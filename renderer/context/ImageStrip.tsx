import type { ReactNode } from 'react';
import { formatCount } from '#shared/format';
import type { ImageEntry } from '#shared/history';
import type { TurnPlan } from '#shared/plan';
import { includes } from '#shared/selection';
import { firstSightings } from '#shared/sightings';
import { layOutStrip, type StripItem } from './strip';
import { type Fate, Tile } from './Tile';
import type { Plans } from './usePlans';

interface ImageStripProps {
  session: string;
  plans: Plans;
  plan: TurnPlan;
  slots: number;
}

function fateOf(entry: ImageEntry, { turn, sent }: TurnPlan, { conversation, shown }: Plans): Fate {
  if (includes(sent, entry.number)) return 'sent';
  const loss = conversation.lossOf(entry.image);
  if (loss && loss.since <= turn.number) return 'lost';
  return (firstSightings(shown).get(entry.number) ?? Infinity) <= turn.number ? 'elided' : 'unseen';
}

export function ImageStrip({ session, plans, plan, slots }: ImageStripProps): ReactNode {
  const items = layOutStrip(plan.sent, plan.turn.extent.images, slots);
  return (
    <span className="strip">
      {items.length === 0 && <span className="hint">No images yet</span>}
      {items.map((item) => {
        if (item.kind === 'fold')
          return <Fold key={item.sent > 0 ? 'sent' : 'elided'} fold={item} plans={plans} plan={plan} />;
        const entry = plans.conversation.history.image(item.image);
        return (
          entry && <Tile key={item.image} session={session} entry={entry} fate={fateOf(entry, plan, plans)} />
        );
      })}
    </span>
  );
}

interface FoldProps {
  fold: Extract<StripItem, { kind: 'fold' }>;
  plans: Plans;
  plan: TurnPlan;
}

/** Counts what its tiles would have marked, so that folding hides no trouble. */
function Fold({ fold: { first, last, sent }, plans, plan }: FoldProps): ReactNode {
  const fate = sent > 0 ? 'sent' : 'elided';
  const counts: Record<Fate, number> = { sent: 0, elided: 0, unseen: 0, lost: 0 };
  for (const entry of plans.conversation.history.images.slice(first - 1, last)) {
    counts[fateOf(entry, plan, plans)]++;
  }
  const { unseen, lost } = counts;
  return (
    <span className={`fold ${unseen > 0 ? 'unseen' : fate}`} title={`Images ${first} to ${last}`}>
      <span>
        +{formatCount(sent || last - first + 1)} {fate}
      </span>
      {unseen > 0 && <span className="fold-note tone-warning">{formatCount(unseen)} never seen</span>}
      {lost > 0 && <span className="fold-note tone-error">{formatCount(lost)} lost</span>}
    </span>
  );
}
