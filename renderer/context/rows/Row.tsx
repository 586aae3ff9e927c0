import { type MouseEvent, memo, type ReactNode } from 'react';
import type { SessionListing } from '#shared/app/contract';
import { formatSelection } from '#shared/budget/selection';
import type { Forecast } from '#shared/forecast/forecast';
import type { TurnSaving } from '#shared/forecast/savings';
import { formatBytes, formatCount, plural } from '#shared/format';
import { imageCount } from '#shared/log/transcript';
import { totalInput } from '#shared/models/cost';
import { pinnedImages } from '#shared/plan/pins';
import { bytesSign } from '#shared/plan/style';
import { selectTurn } from '../../state/selection';
import { reportedUsage } from '../evidence';
import type { Plans } from '../usePlans';
import { type BadgePlace, placeBadge } from './badge';
import { type Figures, type Flag, figuresOf, reasoningLoss } from './figures';
import { ImageStrip } from './ImageStrip';
import { AskedCell, describeAsked, describeSaving, SavedCell } from './SavingCells';
import type { TileActions } from './useTileActions';

interface RowProps {
  session: SessionListing;
  plans: Plans;
  index: number;
  top: number;
  /** For the images and the badge, in pixels. */
  room: number;
  selected: boolean;
  hasDetails: boolean;
  saving?: TurnSaving;
  /** The image that the keyboard is on. */
  cursor?: number;
  onClick: TileActions['onClick'];
}

export function rowId(turn: number): string {
  return `row-${turn}`;
}

function describe(
  plan: Forecast,
  { cost, cached, reasoning, flags }: Figures,
  saving: TurnSaving | undefined,
): string {
  const { turn, sent, inputTokens, bytes } = plan;
  const pinned = pinnedImages(plan);
  const name = turn.request ? `Turn ${turn.number}` : 'Next';
  return [
    `${name}: sends ${formatSelection(sent) || 'none'} of ${imageCount(turn)} images`,
    pinned.length > 0 && `pinned: ${pinned.join(', ')}`,
    `about ${inputTokens} tokens`,
    `${bytes} bytes`,
    cached,
    cost,
    saving && describeAsked(saving),
    reasoning && `reasoning: ${reasoning}`,
    ...flags.map(({ label }) => label),
  ]
    .filter(Boolean)
    .join('; ');
}

export const Row = memo(function Row({
  session,
  plans,
  index,
  top,
  room,
  selected,
  hasDetails,
  saving,
  cursor,
  onClick,
}: RowProps): ReactNode {
  const plan = plans.shown[index];
  if (!plan) return null;
  const { number, request } = plan.turn;
  const figures = figuresOf(plan);
  const flags = [...figures.flags, ...reasoningLoss(plan, plans.shown[index - 1])];
  const badge = flags[0] && placeBadge(flags[0].label, plan, room);
  const shownSaving = plans.whatIf ? undefined : saving;

  const pick = (event: MouseEvent): void => {
    const isPin = event.target instanceof Element && event.target.closest('[data-pins]');
    if (!isPin) selectTurn(request ? number : null);
    onClick(event, plan);
  };

  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents: the list box takes the keys
    // biome-ignore lint/a11y/useFocusableInteractive: the list box keeps the focus, and names its active row
    <div
      id={rowId(number)}
      className={request ? 'row-columns row' : 'row-columns row next'}
      role="option"
      aria-label={describe(plan, { ...figures, flags }, saving)}
      aria-selected={selected}
      aria-posinset={number}
      aria-setsize={plans.shown.length}
      style={{ top }}
      onClick={pick}
    >
      <span className="row-turn">{request ? number : 'Next'}</span>
      {saving && <AskedCell saving={saving} />}
      <span className="row-images">
        <ImageStrip
          session={session.id}
          plans={plans}
          plan={plan}
          room={badge?.stripRoom ?? room}
          cursor={cursor}
        />
        {badge && <Flags flags={flags} badge={badge} />}
      </span>
      <span className="cell cell-tokens">{formatCount(plan.inputTokens)}</span>
      <span className="cell cell-bytes">{bytesSign(plan) + formatBytes(plan.bytes)}</span>
      <span className="cell">{figures.cost ?? '–'}</span>
      {saving && <SavedCell saving={shownSaving} />}
      {hasDetails && (
        <span className="row-details truncated" title={figures.miss}>
          {[
            shownSaving && describeSaving(shownSaving),
            figures.reasoning && `reasoning: ${figures.reasoning}`,
            figures.cached,
            describeReported(plan, plans.asSent[index], session),
            bytesSign(plan) + plural(plan.bytes, 'byte'),
          ]
            .filter(Boolean)
            .join(' · ')}
        </span>
      )}
    </div>
  );
});

/** The count belongs to the request as it was sent, which may not be the one that the row shows. */
function describeReported(
  plan: Forecast,
  record: Forecast | undefined,
  { scripted }: SessionListing,
): string | undefined {
  const usage = reportedUsage(plan.turn);
  const when = plan.inputTokens === record?.inputTokens ? '' : ' as sent';
  return usage && `${plural(totalInput(usage), 'token')} ${scripted ? 'simulated' : 'reported'}${when}`;
}

/** There is room for one, so it stands for the rest. */
function Flags({ flags, badge }: { flags: Flag[]; badge: BadgePlace }): ReactNode {
  const [first, ...others] = flags;
  if (!first) return null;
  return (
    <span
      className={`badge tone-${first.tone} ${badge.side}`}
      style={{ minWidth: `calc(${badge.width}px - var(--gap))` }}
      title={flags.map(({ label, detail }) => `${label}. ${detail}`).join('\n')}
    >
      {first.label}
      {others.length > 0 && ` +${others.length}`}
    </span>
  );
}
