import type { ReactNode } from 'react';
import { formatKeep } from '#shared/budget';
import { type PreviewMode, setMode, usePreview } from '../state/preview';
import type { Plans } from './usePlans';

const REASONING =
  'This model ties its thinking to the exact prompt before it. Eliding an image edits that prompt, so the ' +
  'thinking that follows the image is dropped.';

export function ModeBar({ plans: { whatIf, model } }: { plans: Plans }): ReactNode {
  return (
    <div className="mode-bar">
      <div className="segments" role="radiogroup" aria-label="What the rows show">
        <Segment mode="as-sent" label="As sent" />
        <Segment mode="what-if" label="What if" />
      </div>
      <p className="mode-meaning truncated">
        {whatIf
          ? `What each turn would send at N = ${formatKeep(whatIf.keep)}.`
          : 'What each turn really sent.'}
      </p>
      {model.bindsThinking && (
        <p className="hint truncated" title={REASONING}>
          On this model, eliding an image also drops the reasoning after it.
        </p>
      )}
    </div>
  );
}

function Segment({ mode, label }: { mode: PreviewMode; label: string }): ReactNode {
  const checked = usePreview((preview) => preview.mode === mode);
  return (
    <label>
      <input type="radio" name="preview-mode" checked={checked} onChange={() => setMode(mode)} />
      {label}
    </label>
  );
}
