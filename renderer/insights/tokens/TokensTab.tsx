import './tokens.css';
import type { ReactNode } from 'react';
import { splitTokens, TOKEN_KINDS } from '#shared/findings/token-split';
import { unknownsOf } from '#shared/findings/unknowns';
import { formatCount, formatPercent } from '#shared/format';
import { unseenInput } from '#shared/plan/unseen';
import { recordName } from '../../context/evidence';
import type { Plans } from '../../context/usePlans';
import { useSelection } from '../../state/selection';
import { Empty } from '../../ui/PaneState';

/** What the selected turn's input is made of. */
export function TokensTab({ plans: { shown, preview, whatIf } }: { plans: Plans }): ReactNode {
  const row = shown[(useSelection((selection) => selection.turn) ?? shown.length) - 1];
  if (!row) return <Empty title="No request yet">Each turn’s tokens appear here, by kind.</Empty>;

  const { turn, inputTokens } = row;
  const split = splitTokens(row, preview.conditions.calibration);
  const basis = whatIf ? 'what if' : turn.request ? recordName([turn]) : 'planned';
  const unknown = unknownsOf(preview).find(({ name }) => name === 'image tokens');
  const unseen = unseenInput(row);
  return (
    <div className="tokens">
      <table>
        <caption>
          <strong>{turn.request ? `Turn ${turn.number}` : 'Next'}</strong>{' '}
          <span className="hint">
            {basis} · {formatCount(inputTokens)} input tokens, estimated
          </span>
        </caption>
        <tbody>
          {TOKEN_KINDS.map(([kind, name]) => {
            const share = split[kind] / (inputTokens || 1);
            return (
              <tr key={kind}>
                <th scope="row">{name}</th>
                <td className="tokens-bar">
                  <span style={{ width: `${100 * share}%` }} />
                </td>
                <td>{formatCount(split[kind])}</td>
                <td className="hint">{formatPercent(share)}</td>
              </tr>
            );
          })}
        </tbody>
      </table>
      {unknown && <p className="hint">{unknown.sentence}</p>}
      {unseen && <p className="hint">The body does not show the input that comes with {unseen}.</p>}
    </div>
  );
}
