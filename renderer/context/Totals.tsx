import { memo, type ReactNode, useMemo, useState } from 'react';
import type { SessionListing } from '#shared/app/contract';
import { countOf } from '#shared/budget/selection';
import { marginOf } from '#shared/findings/margin';
import type { Forecast } from '#shared/forecast/forecast';
import { describeSavings, type Savings } from '#shared/forecast/savings';
import { formatBytes, formatCount, formatSum, formatTokens } from '#shared/format';
import { resultsKept } from '#shared/log/options';
import { imageCount, imagesLeftBehind } from '#shared/log/transcript';
import { areBytesExact, bytesSign } from '#shared/plan/style';
import { unseenInput } from '#shared/plan/unseen';
import { reachingModel } from '#shared/plan/weights';
import { PriceDialog } from '../settings/PriceDialog';
import { useApp } from '../state/app';
import { useLog } from '../state/log';
import { useSelection } from '../state/selection';
import { useDetails } from './details';
import { isInferred } from './evidence';
import { savedAmount } from './saved';
import type { Plans } from './usePlans';

interface TotalsProps {
  session: SessionListing;
  plans: Plans;
}

function difference(tried: number, sent: number, format: (amount: number) => string): string {
  if (tried === sent) return 'no change';
  return `${format(Math.abs(tried - sent))} ${tried > sent ? 'more' : 'less'}`;
}

export const Totals = memo(function Totals({
  session,
  plans,
  savings,
}: TotalsProps & { savings?: Savings }): ReactNode {
  const { shown, asSent, whatIf } = plans;
  const index = (useSelection((selection) => selection.turn) ?? shown.length) - 1;
  const hasDetails = useDetails();
  const plan = shown[index];
  const record = asSent[index];
  if (!plan || !record) return null;

  const { inputTokens, bytes } = plan;
  const hasUnknownImages = plan.model.plainTools && plan.model.maker !== 'anthropic';
  const hasMargin = hasDetails && !resultsKept(plan.budget) && !unseenInput(plan);
  return (
    <dl className="totals">
      <Images plan={plan} />
      <Total name="Input tokens" value={`≈ ${formatTokens(inputTokens)}`}>
        {whatIf ? (
          difference(inputTokens, record.inputTokens, formatTokens)
        ) : hasMargin ? (
          <ErrorMargin session={session} plans={plans} />
        ) : hasUnknownImages ? (
          'by Claude’s rules'
        ) : (
          'estimated'
        )}
      </Total>
      <Total name="Request size" value={bytesSign(plan) + formatBytes(bytes)}>
        {whatIf ? difference(bytes, record.bytes, formatBytes) : areBytesExact(plan) ? 'exact' : 'estimated'}
      </Total>
      <SessionCost session={session} plans={plans} />
      {savings && <Saved savings={savings} />}
    </dl>
  );
});

function Images({ plan }: { plan: Forecast }): ReactNode {
  const { conversation, turn, sent } = plan;
  const seen = countOf(reachingModel(plan));
  const cleared = countOf(sent) - seen;
  const lost = conversation.history.lostAt(turn).length;
  const summarised = turn.start.images - imagesLeftBehind(turn);
  return (
    <Total
      name={turn.request ? `Images, turn ${turn.number}` : 'Images, next turn'}
      value={`${formatCount(seen)} of ${formatCount(imageCount(turn))}`}
    >
      {cleared > 0 ? `≈ ${formatCount(cleared)} cleared` : 'sent'}
      {summarised > 0 && <span title="From before the summary">, {formatCount(summarised)} earlier</span>}
      {lost > 0 && `, ${formatCount(lost)} lost`}
    </Total>
  );
}

function ErrorMargin({ session, plans: { preview } }: TotalsProps): ReactNode {
  const { scripted } = session;
  const { brief, sentence } = useMemo(() => marginOf(preview, scripted), [preview, scripted]);
  return <span title={sentence}>{brief}</span>;
}

function SessionCost({
  session,
  plans: { conversation, model, preview, shown, whatIf },
}: TotalsProps): ReactNode {
  const [editing, setEditing] = useState(false);
  const isEntered = useApp((app) => Boolean(app.settings.models[model.id]?.price));
  const standsIn = useLog((log) => log.setup?.standsInFor !== undefined);
  const hasUnseenInput = useMemo(() => preview.unseenInput !== undefined, [preview]);
  const cost = preview.total();
  const tried = whatIf && preview.total(shown);
  const [priced = model.id] = cost === null ? preview.unpriced : [];
  const isBareHistory = conversation.turns.length > 0 && conversation.turns.every(isInferred);
  const edit = (label: string): ReactNode => (
    <>
      <button type="button" className="link" onClick={() => setEditing(true)}>
        {label}
      </button>
      {editing && <PriceDialog model={priced} onClose={() => setEditing(false)} />}
    </>
  );

  if (cost === null) {
    return (
      <Total name="Session cost" value="–">
        {edit('Enter the price')}
      </Total>
    );
  }
  if (typeof tried === 'number' && hasUnseenInput) {
    return (
      <Total name="Session would cost" value="–">
        input not shown
      </Total>
    );
  }
  if (typeof tried === 'number') {
    return (
      <Total name="Session would cost" value={`≈ ${formatSum(tried)}`}>
        {isBareHistory && model.takesMarks ? 'with Afterimage’s caching' : difference(tried, cost, formatSum)}
        {session.scripted && ', simulated'}
      </Total>
    );
  }
  if (session.replay || session.awaitsTask) {
    return (
      <Total name="A run would cost" value={`≈ ${formatSum(cost)}`}>
        {session.replay ? 'the replay is free' : 'nothing is spent'}
      </Total>
    );
  }
  if (!preview.isReported) {
    return (
      <Total name="Session cost" value={`≈ ${formatSum(cost)}`}>
        {standsIn ? 'as if sent to Claude' : 'estimated'}
        {model.plainTools && ', input only'}
        {isBareHistory && ', if uncached'}
      </Total>
    );
  }
  return (
    <Total
      name={session.scripted && session.fork ? 'Since the fork' : 'Session cost'}
      value={formatSum(cost)}
    >
      {session.scripted ? 'simulated' : session.fork ? 'since the fork' : 'as sent'}
      {isEntered && <>, at {edit('your price')}</>}
    </Total>
  );
}

function Saved({ savings }: { savings: Savings }): ReactNode {
  const saved = savedAmount(savings.saved);
  const { cost } = savings.asked;
  return (
    <div className={saved && !saved.isLoss ? 'saved' : undefined} title={describeSavings(savings)}>
      <dt className="hint">{saved?.isLoss ? 'Extra so far' : 'Saved so far'}</dt>
      <dd className="total">{saved ? `≈ ${saved.amount}` : '–'}</dd>
      <dd className="hint">
        {cost === null ? (saved ? 'price not known' : 'input not shown') : `asked ≈ ${formatSum(cost)}`}
      </dd>
    </div>
  );
}

function Total({ name, value, children }: Record<'name' | 'value' | 'children', ReactNode>): ReactNode {
  return (
    <div>
      <dt className="hint">{name}</dt>
      <dd className="total">{value}</dd>
      <dd className="hint">{children}</dd>
    </div>
  );
}
