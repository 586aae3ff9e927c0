import type { ReactNode } from 'react';
import { formatCount } from '#shared/format';
import type { ImageEntry } from '#shared/history';
import { type TurnPlan, wasSeen } from '#shared/plan';
import { includes } from '#shared/selection';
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
  return wasSeen(shown, entry, turn.number) ? 'elided' : 'unseen';
}

export function ImageStrip({ session, plans, plan, slots }: ImageStripProps): ReactNode {
  const items = layOutStrip(plan.sent, plan.turn.extent.images, slots);
  return (
    <span className="strip">
      {items.length === 0 && <span className="hint">No images yet</span>}
      {items.map((item) => {
        if (item.kind === 'fold') return <Fold key={item.sent > 0 ? 'sent' : 'elided'} fold={item} />;
        const entry = plans.conversation.history.image(item.image);
        return (
          entry && <Tile key={item.image} session={session} entry={entry} fate={fateOf(entry, plan, plans)} />
        );
      })}
    </span>
  );
}

function Fold({ fold: { first, last, sent } }: { fold: Extract<StripItem, { kind: 'fold' }> }): ReactNode {
  const fate = sent > 0 ? 'sent' : 'elided';
  return (
    <span className={`fold ${fate}`} title={`Images ${first} to ${last}`}>
      +{formatCount(sent || last - first + 1)} {fate}
    </span>
  );
}
