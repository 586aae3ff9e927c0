import type { ReactNode } from 'react';
import type { Excerpt } from '#shared/excerpt';
import type { Change, Fix } from '#shared/fixes/fix';
import { formatSaving, type Ranking } from '#shared/fixes/ranking';
import { describeChange } from '#shared/fixes/steady-prompt';
import type { Budget } from '#shared/log/options';
import { CopyLines } from '../CopyLines';

interface FixListProps {
  ranking: Ranking;
  onPreview(budget: Budget): void;
}

export function FixList({ ranking: { fixes, verdict }, onPreview }: FixListProps): ReactNode {
  return (
    <>
      <p className="hint">{verdict}</p>
      {fixes.length > 0 && (
        <ol className="fixes" aria-label="Fixes">
          {fixes.map((fix) => (
            <FixItem key={fix.kind} fix={fix} onPreview={onPreview} />
          ))}
        </ol>
      )}
    </>
  );
}

function FixItem({ fix, onPreview }: { fix: Fix } & Pick<FixListProps, 'onPreview'>): ReactNode {
  const { title, changes, losses, loses, how, command, code, budget } = fix;
  const saving = formatSaving(fix);
  return (
    <li>
      <div className="fix-title">
        <h3>{title}</h3>
        {saving && <span className="fix-saving">Saves ≈ {saving}</span>}
      </div>
      {changes?.map((change) => (
        <Changed key={change.part} change={change} />
      ))}
      <p className={losses.length > 0 ? 'fix-loss' : undefined}>{loses}</p>
      <p className="hint">
        {how}{' '}
        {budget && (
          <button type="button" className="link" onClick={() => onPreview(budget)}>
            Preview in the rows
          </button>
        )}
      </p>
      {command && <CopyLines text={command} name="the command" />}
      {code && !command && <CopyLines text={code} name="the code" />}
      {code && command && (
        <details>
          <summary className="hint">With the library</summary>
          <CopyLines text={code} name="the code" />
        </details>
      )}
    </li>
  );
}

function Changed({ change }: { change: Change }): ReactNode {
  const line = ({ before, changed, after }: Excerpt, Edit: 'del' | 'ins'): ReactNode => (
    <code>
      {before}
      <Edit>{changed}</Edit>
      {after}
    </code>
  );
  return (
    <>
      <p>{describeChange(change)}</p>
      <div className="fix-change">
        {line(change.was, 'del')}
        {line(change.now, 'ins')}
      </div>
    </>
  );
}
