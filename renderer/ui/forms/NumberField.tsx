import {
  type ComponentProps,
  type KeyboardEvent,
  type ReactNode,
  useId,
  useLayoutEffect,
  useRef,
  useState,
} from 'react';
import type { NumberKind } from './number-kinds';

type InputAttributes = Omit<ComponentProps<'input'>, 'value' | 'onChange'>;

interface NumberTextProps extends InputAttributes {
  kind: NumberKind<unknown>;
  text: string;
  onText(text: string): void;
}

/** A popover, so that no pane clips it and nothing moves to make room. */
function raise(refusal: HTMLElement | null): void {
  refusal?.showPopover();
}

/**
 * Every number is typed into one of these. It keeps the text as it is, says when that is not of its kind,
 * and then holds up its form. A native number input would drop the comma of "2,5".
 */
export function NumberText({ kind, text, onText, ...attributes }: NumberTextProps): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  const anchor = `--${useId()}`;
  const [isEdited, setEdited] = useState(false);
  const isMissing = isEdited && attributes.required === true;
  const isRefused = text === '' ? isMissing : kind.read(text) === undefined;
  const refusal = isRefused ? `Give ${kind.expected}.` : '';
  useLayoutEffect(() => input.current?.setCustomValidity(refusal), [refusal]);

  return (
    <>
      <input
        {...attributes}
        ref={input}
        style={{ anchorName: anchor }}
        autoComplete="off"
        inputMode={kind.inputMode}
        aria-invalid={isRefused}
        value={text}
        onChange={({ target }) => {
          setEdited(true);
          onText(target.value);
        }}
      />
      {isRefused && (
        <span
          ref={raise}
          className="number-refusal floating"
          style={{ positionAnchor: anchor }}
          popover="manual"
          role="alert"
        >
          {refusal}
        </span>
      )}
    </>
  );
}

interface NumberFieldProps<Value> extends InputAttributes {
  kind: NumberKind<Value>;
  value: Value;
  onChange(value: Value): void;
}

/** For a number that takes effect by itself. It does so on Enter or on leaving, so that typing 12 never applies 1. */
export function NumberField<Value>({
  kind,
  value,
  onChange,
  ...attributes
}: NumberFieldProps<Value>): ReactNode {
  const [typed, setTyped] = useState<string>();
  // Text that was left here must not hide a value that was set elsewhere, nor come to pass for one.
  useLayoutEffect(() => setTyped(undefined), [value, kind.expected, attributes.disabled]);

  function finish(): void {
    const entered = typed === undefined ? undefined : kind.read(typed);
    if (entered === undefined) return;
    setTyped(undefined);
    onChange(entered);
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.key === 'Enter') finish();
    if (event.key !== 'Escape' || typed === undefined) return;
    // This Escape undoes the typing. The next closes whatever holds the field.
    event.preventDefault();
    event.stopPropagation();
    setTyped(undefined);
  }

  return (
    <NumberText
      {...attributes}
      required
      kind={kind}
      text={typed ?? kind.write(value)}
      onText={setTyped}
      onKeyDown={onKeyDown}
      onBlur={finish}
    />
  );
}
