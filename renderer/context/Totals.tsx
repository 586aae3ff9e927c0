import type { ReactNode } from 'react';
import type { SessionListing } from '#shared/contract';
import { formatBytes, formatCount, formatDollars, formatTokens, plural } from '#shared/format';
import { countOf } from '#shared/selection';
import { useSelection } from '../state/selection';
import type { Plans } from './usePlans';

interface TotalsProps {
  session: SessionListing;
  plans: Plans;
}

function difference(tried: number, sent: number, format: (amount: number) => string): string {
  if (tried === sent) return 'no change';
  return `${format(Math.abs(tried - sent))} ${tried > sent ? 'more' : 'less'}`;
}

export function Totals({ session, plans: { conversation, shown, asSent, whatIf } }: TotalsProps): ReactNode {
  const index = (useSelection((selection) => selection.turn) ?? shown.length) - 1;
  const plan = shown[index];
  const record = asSent[index];
  if (!plan || !record) return null;

  const { turn, sent, inputTokens, imageTokens, bytes } = plan;
  const images = countOf(sent);
  const lost = conversation.holesAt(turn).length;
  const elided = `${formatCount(turn.extent.images - images - lost)} elided`;
  return (
    <dl className="totals">
      <Total
        name={turn.request ? `Images, turn ${turn.number}` : 'Images, next turn'}
        value={`${formatCount(images)} of ${formatCount(turn.extent.images)}`}
        detail={lost > 0 ? `${elided}, ${formatCount(lost)} lost` : elided}
      />
      <Total
        name="Input tokens"
        value={`≈ ${formatTokens(inputTokens)}`}
        detail={
          whatIf
            ? difference(inputTokens, record.inputTokens, formatTokens)
            : `${formatTokens(imageTokens)} in images`
        }
      />
      <Total
        name="Request"
        value={formatBytes(bytes)}
        detail={whatIf ? difference(bytes, record.bytes, formatBytes) : plural(bytes, 'byte')}
      />
      <Total
        name="Session cost"
        value={session.cost === null ? '–' : formatDollars(session.cost)}
        detail={costBasis(session)}
      />
    </dl>
  );
}

function costBasis({ cost, scripted }: SessionListing): string {
  if (cost === null) return 'price unknown';
  return scripted ? 'as sent, simulated' : 'as sent';
}

function Total({ name, value, detail }: Record<'name' | 'value' | 'detail', string>): ReactNode {
  return (
    <div>
      <dt className="hint">{name}</dt>
      <dd className="total">{value}</dd>
      <dd className="hint">{detail}</dd>
    </div>
  );
}
