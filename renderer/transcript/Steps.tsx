import { type ReactNode, useState } from 'react';
import { type ToolCall, textOf } from '#shared/log/content';
import { withoutFiller } from '#shared/log/left-out';
import type { Step } from '#shared/log/transcript';
import { describeCall, isComputerCall } from '#shared/tools/calls';
import { useLog } from '../state/log';
import { clipped } from '../ui/clipped';
import { Attachments } from './Attachments';
import { focusableIfOverflowing } from './long-text';

const LONGEST_INPUT = 120;

/** `showsAll` has each result in full, pictures included. */
export function Steps({ steps, showsAll }: { steps: Step[]; showsAll?: boolean }): ReactNode {
  if (steps.length === 0) return null;
  return (
    <div className="steps">
      {steps.map((step) => (
        <StepChip key={step.call.id} step={step} showsAll={showsAll} />
      ))}
    </div>
  );
}

function progressOf({ started, result }: Step): string {
  if (result) return result.isError ? 'failed' : 'done';
  return started ? 'pulsing' : 'queued';
}

/** A tool that we do not know is told apart by the start of its input. */
function labelOf(call: ToolCall): string {
  const label = describeCall(call);
  const input = withoutFiller(JSON.stringify(call.input ?? {}));
  return label !== call.name || call.toolset_name || input === '{}'
    ? label
    : `${label} ${input.slice(0, LONGEST_INPUT)}`;
}

function Likeness({ departs }: { departs: boolean }): ReactNode {
  const words = departs ? 'The screen differs from the recording' : 'The screen matches the recording';
  return (
    <span
      className={`likeness tone-${departs ? 'warning' : 'good'}`}
      role="img"
      aria-label={words}
      title={words}
    >
      {departs ? '≠' : '✓'}
    </span>
  );
}

/** A chip opens to the call's whole input. Errors and a program's output show without asking. */
function StepChip({ step, showsAll }: { step: Step; showsAll?: boolean }): ReactNode {
  const [open, setOpen] = useState(false);
  const isOtherAgent = useLog((log) => log.origin !== undefined);
  const { call, result, comparison } = step;
  const output = result ? clipped(textOf(result.parts).trimEnd()) : '';
  const showsOutput = output !== '' && (open || showsAll || result?.isError || !isComputerCall(call));
  return (
    <>
      <button
        type="button"
        className={`chip ${progressOf(step)}`}
        aria-expanded={open}
        onClick={() => setOpen(!open)}
      >
        {result?.isError && '✕ '}
        {labelOf(call)}
        {comparison && <Likeness departs={comparison.difference !== undefined} />}
      </button>
      {open && (
        <pre ref={focusableIfOverflowing} className="output">
          {clipped(JSON.stringify(call.input ?? null, null, 2))}
        </pre>
      )}
      {showsOutput && (
        <pre ref={focusableIfOverflowing} className={`output ${progressOf(step)}`}>
          {output}
        </pre>
      )}
      {result && (isOtherAgent || showsAll || !isComputerCall(call)) && <Attachments parts={result.parts} />}
    </>
  );
}
