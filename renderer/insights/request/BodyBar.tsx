import type { ReactNode } from 'react';
import type { Params } from '#shared/app/contract';
import type { Forecast } from '#shared/forecast/forecast';
import { formatBytes, formatCount } from '#shared/format';
import { formatKeep } from '#shared/log/options';
import { onlyClaude } from '#shared/models/makers';
import { isReachable } from '#shared/models/models';
import { bytesSign } from '#shared/plan/style';
import { recordName } from '../../context/evidence';
import { Problem } from '../../ui/forms/fields';
import { useBodyActions } from './useBodyActions';
import './request.css';

interface BodyBarProps {
  row: Forecast;
  request: Params<'offerBody'>;
  scripted: boolean;
}

/** Another agent's body may be rebuilt. Only the text below can tell, once it has arrived. */
function nameOf({ turn, style }: Forecast): string {
  if (!turn.request) return 'planned';
  return style.evidence === 'seen' || style.evidence === 'partial' ? 'from the log' : recordName([turn]);
}

/** Says which body is shown and what it weighs, and hands it out. */
export function BodyBar({ row, request, scripted }: BodyBarProps): ReactNode {
  const { turn, budget, bytes, inputTokens } = row;
  const { copy, save, count, stopCounting, isCounting, busy, copied, counted, warnings, problem } =
    useBodyActions(request, bytes);
  const basis = request.budget ? 'what if' : nameOf(row);
  return (
    <div className="request-bar" aria-busy={busy}>
      <div className="request-actions">
        <p className="truncated">
          <strong>{turn.request ? `Turn ${turn.number}` : 'Next'}</strong>{' '}
          <span className={request.budget ? 'request-what-if' : 'hint'}>
            {basis}, N = {formatKeep(budget.keep)}
          </span>
        </p>
        <button type="button" className="button small" onClick={copy}>
          {copied ? 'Copied' : 'Copy'}
        </button>
        <button type="button" className="button small" onClick={save}>
          Save
        </button>
      </div>
      <p className="hint" role="status">
        {bytesSign(row)}
        {formatBytes(bytes)} · {formatCount(inputTokens)} tokens estimated ·{' '}
        {isCounting && <span className="pulsing">Counting… </span>}
        {!isReachable(row.model) ? (
          <span title={onlyClaude(row.model.id)}>only Claude’s can be counted</span>
        ) : counted === undefined ? (
          <button
            type="button"
            className="link"
            title={isCounting ? undefined : "Sends the body to the API's free counter"}
            onClick={isCounting ? stopCounting : count}
          >
            {isCounting ? 'Cancel' : 'Count tokens'}
          </button>
        ) : (
          <strong>{formatCount(counted)} counted</strong>
        )}
      </p>
      {scripted && counted === undefined && <ScriptedWarning />}
      <Problem text={problem} />
      {warnings?.[0] && <p className="note tone-warning">{warnings.join('\n')}</p>}
    </div>
  );
}

/** Stands by each control that would send a scripted session's body to the API. */
export function ScriptedWarning(): ReactNode {
  return <p className="scripted-warning">The live API may refuse this: a script wrote its thinking.</p>;
}
