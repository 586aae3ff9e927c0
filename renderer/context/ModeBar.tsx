import type { ReactNode } from 'react';
import { formatKeep } from '#shared/budget';
import { setMode, usePreview } from '../state/preview';
import { Segments } from '../ui/Segments';
import type { Plans } from './usePlans';

const MODES = [
  ['as-sent', 'As sent'],
  ['what-if', 'What if'],
] as const;
const REASONING =
  'This model ties its thinking to the exact prompt before it. Eliding an image edits that prompt, so the ' +
  'thinking that follows the image is dropped.';

export function ModeBar({ plans: { whatIf, model } }: { plans: Plans }): ReactNode {
  const mode = usePreview((preview) => preview.mode);
  return (
    <div className="mode-bar">
      <Segments label="What the rows show" choices={MODES} value={mode} onChange={setMode} />
      <p className="mode-meaning truncated">
        {whatIf
          ? `What each turn would send at N = ${formatKeep(whatIf.keep)}.`
          : 'What each turn really sent.'}
      </p>
      {model.bindsThinking && !whatIf?.serverClearing && (
        <p className="hint truncated" title={REASONING}>
          Eliding drops later reasoning.
        </p>
      )}
    </div>
  );
}
