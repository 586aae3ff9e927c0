import {
  type ComponentProps,
  type KeyboardEvent,
  type ReactNode,
  type SyntheticEvent,
  useId,
  useState,
} from 'react';
import { messageOf } from '#shared/errors';
import { NumberText } from './NumberField';
import { decimals, wholeNumbers } from './number-kinds';

export function ProblemList({ label, problems }: { label: string; problems: string[] }): ReactNode {
  if (problems.length === 0) return null;
  return (
    <ul className="note tone-warning problem-list" aria-label={label}>
      {problems.map((problem, index) => (
        <li key={index}>{problem}</li>
      ))}
    </ul>
  );
}

interface ControlProps {
  id: string;
  'aria-describedby': string | undefined;
}

interface FieldProps {
  label: string;
  hint?: string;
  children(control: ControlProps): ReactNode;
}

export function Field({ label, hint, children }: FieldProps): ReactNode {
  const id = useId();
  const hintId = hint && `${id}-hint`;
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {children({ id, 'aria-describedby': hintId })}
      {hint && (
        <p id={hintId} className="hint">
          {hint}
        </p>
      )}
    </div>
  );
}

interface NumberInputProps extends Omit<ComponentProps<'input'>, 'onChange'> {
  initial: number;
  min: number;
  step?: 1 | 'any';
  onChange(value: number): void;
}

/** For a form that holds numbers, and not their text. It hears of valid ones, and cannot be sent with another. */
export function NumberInput({ initial, min, step, onChange, ...attributes }: NumberInputProps): ReactNode {
  const kind = step === 'any' ? decimals(min) : wholeNumbers(min);
  const [text, setText] = useState(kind.write(initial));

  function edit(typed: string): void {
    setText(typed);
    const value = kind.read(typed);
    if (value !== undefined) onChange(value);
  }

  return <NumberText {...attributes} required kind={kind} text={text} onText={edit} />;
}

/** A dialog that is taller than the window would have it below the fold, or behind the buttons. */
function reveal(problem: HTMLElement | null): void {
  if (problem?.closest('dialog')) problem.scrollIntoView({ block: 'nearest' });
}

export function Problem({ text }: { text: string | undefined }): ReactNode {
  if (!text) return null;
  return (
    <p key={text} ref={reveal} className="note tone-error" role="alert">
      {text}
    </p>
  );
}

interface SegmentsProps<Value extends string> {
  label: string;
  choices: readonly (readonly [value: Value, name: string])[];
  value: Value;
  onChange(value: Value): void;
}

export function Segments<Value extends string>({
  label,
  choices,
  value,
  onChange,
}: SegmentsProps<Value>): ReactNode {
  const group = useId();
  return (
    <div className="segments" role="radiogroup" aria-label={label}>
      {choices.map(([choice, name]) => (
        <label key={choice}>
          <input type="radio" name={group} checked={choice === value} onChange={() => onChange(choice)} />
          {name}
        </label>
      ))}
    </div>
  );
}

export function SegmentsField<Value extends string>({
  hint,
  ...segments
}: SegmentsProps<Value> & { hint: string }): ReactNode {
  return (
    <div className="field">
      <span className="field-label" aria-hidden>
        {segments.label}
      </span>
      <Segments {...segments} />
      <p className="hint">{hint}</p>
    </div>
  );
}

interface SwitchProps {
  label: string;
  /** Give an empty one where it comes and goes, so that the switch keeps the focus. */
  hint?: string;
  on: boolean;
  onChange(on: boolean): void;
}

export function Switch({ label, hint, on, onChange }: SwitchProps): ReactNode {
  const hintId = useId();
  const control = (
    <button
      type="button"
      role="switch"
      className="switch"
      aria-checked={on}
      aria-describedby={hint ? hintId : undefined}
      onClick={() => onChange(!on)}
    >
      <span className="switch-track" />
      {label}
    </button>
  );
  if (hint === undefined) return control;
  return (
    <div className="field">
      {control}
      {hint && (
        <p id={hintId} className="hint">
          {hint}
        </p>
      )}
    </div>
  );
}

interface Submission {
  submit(event: SyntheticEvent): Promise<void>;
  busy: boolean;
  problem: string | undefined;
}

/** Runs a form's work once at a time. A failure leaves the form as it is, and says why. */
export function useSubmit(work: () => Promise<void>): Submission {
  const [busy, setBusy] = useState(false);
  const [problem, setProblem] = useState<string>();

  async function submit(event: SyntheticEvent): Promise<void> {
    event.preventDefault();
    if (busy) return;
    setBusy(true);
    setProblem(undefined);
    await work().catch((error: unknown) => setProblem(messageOf(error)));
    setBusy(false);
  }

  return { submit, busy, problem };
}

/** Shift+Enter breaks the line, and an Enter that confirms an input method's text is not ours. */
export function submitOnEnter(event: KeyboardEvent<HTMLTextAreaElement>): void {
  if (event.key !== 'Enter' || event.shiftKey || event.nativeEvent.isComposing) return;
  event.preventDefault();
  event.currentTarget.form?.requestSubmit();
}
