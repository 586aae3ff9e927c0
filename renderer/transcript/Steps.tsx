import { type ReactNode, useState } from 'react';
import { describeCall, isComputerCall } from '#shared/actions';
import { textOf } from '#shared/content';
import type { Step } from '#shared/conversation';

export function Steps({ steps }: { steps: Step[] }): ReactNode {
  if (steps.length === 0) return null;
  return (
    <div className="steps">
      {steps.map((step) => (
        <StepChip key={step.call.id} step={step} />
      ))}
    </div>
  );
}

function progressOf({ started, result }: Step): string {
  if (result) return result.isError ? 'failed' : 'done';
  return started ? 'pulsing' : 'queued';
}

/** A chip opens to the call's whole input. Errors and a program's output show without asking. */
function StepChip({ step }: { step: Step }): ReactNode {
  const [open, setOpen] = useState(false);
  const { call, result } = step;
  const output = result ? textOf(result.parts).trimEnd() : '';
  const showsOutput = output !== '' && (open || result?.isError || !isComputerCall(call));
  return (
    <>
      <button
        type="button"
        className={`chip ${progressOf(step)}`}
        aria-expanded={open}
        onClick={() => setOpen(!open)}
      >
        {result?.isError && '✕ '}
        {describeCall(call)}
      </button>
      {open && <pre className="output">{JSON.stringify(call.input, null, 2)}</pre>}
      {showsOutput && <pre className={`output ${progressOf(step)}`}>{output}</pre>}
    </>
  );
}
