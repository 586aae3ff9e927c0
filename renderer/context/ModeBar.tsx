import type { ReactNode } from 'react';
import { formatKeep } from '#shared/budget';
import { plural } from '#shared/format';
import { isInferred } from '../exchange/evidence';
import { setMode, usePreview } from '../state/preview';
import { Segments } from '../ui/Segments';
import type { Plans } from './usePlans';

const REASONING =
  'This model ties its thinking to the exact prompt before it. Eliding an image edits that prompt, so the ' +
  'thinking that follows the image is dropped.';

function describeRecord(inferred: number, turns: number): string {
  if (inferred === 0) return 'What each turn really sent.';
  if (inferred === turns) return 'Worked out from a history: the log has no requests.';
  return `What was sent, but for ${plural(inferred, 'turn')} inferred from a later one.`;
}

export function ModeBar({ plans: { whatIf, model, conversation } }: { plans: Plans }): ReactNode {
  const { turns } = conversation;
  const inferred = turns.filter(isInferred).length;
  const modes = [
    ['as-sent', inferred > 0 && inferred === turns.length ? 'Inferred' : 'As sent'],
    ['what-if', 'What if'],
  ] as const;
  const mode = usePreview((preview) => preview.mode);
  return (
    <div className="mode-bar">
      <Segments label="What the rows show" choices={modes} value={mode} onChange={setMode} />
      <p className="mode-meaning truncated">
        {whatIf
          ? `What each turn would send at N = ${formatKeep(whatIf.keep)}.`
          : describeRecord(inferred, turns.length)}
      </p>
      {model.bindsThinking && !whatIf?.serverClearing && (
        <p className="hint truncated" title={REASONING}>
          Eliding drops later reasoning.
        </p>
      )}
    </div>
  );
}
