import './network.css';
import type { ReactNode } from 'react';
import type { EventOf } from '#shared/log/events';
import { isSample } from '#shared/log/samples';
import { describeBlock, isAllowed } from '#shared/network/blocks';
import { isExport } from '../host';
import { report, service } from '../state/link';
import { useLog } from '../state/log';

export function BlockedHost({ block }: { block: EventOf<'host_blocked'> }): ReactNode {
  const { host, privateAddress } = block;
  const header = useLog((log) => log.conversation.header);
  const allow = useLog((log) => log.conversation.run.sandbox?.allow);
  if (privateAddress)
    return (
      <p className="note tone-warning">
        <strong>Blocked.</strong> {describeBlock(block)}
      </p>
    );

  const isNowAllowed = isAllowed(host, allow);
  const canAllow = !isNowAllowed && allow && header && !isExport && !isSample(header.id);
  return (
    <p className={`note blocked-host tone-${isNowAllowed ? 'neutral' : 'warning'}`}>
      <span>
        <strong>Blocked</strong> {host}
        {isNowAllowed && ', since allowed'}
      </span>
      {canAllow && (
        <button
          type="button"
          className="button"
          aria-label={`Allow ${host}`}
          onClick={() => report(service.call('allowHost', { session: header.id, host }))}
        >
          Allow
        </button>
      )}
    </p>
  );
}
