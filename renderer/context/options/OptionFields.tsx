import './options.css';
import { type ReactNode, useId } from 'react';
import { type Budget, resultsKept } from '#shared/log/options';
import { describeBatch, describeClearing, describeDiff } from '#shared/plan/budget-words';
import { Segments, Switch } from '../../ui/forms/fields';
import { NumberField } from '../../ui/forms/NumberField';
import { wholeNumbers } from '../../ui/forms/number-kinds';

const FORMATS = [
  ['png', 'PNG'],
  ['jpeg', 'JPEG'],
] as const;

interface OptionFieldsProps {
  budget: Budget;
  onChange(budget: Budget): void;
  /** The slider's second thumb then sets the batch. */
  hasSlider?: boolean;
  /** More to say about the format. */
  children?: ReactNode;
  /** Only Claude's API clears old results. */
  canClear?: boolean;
}

/** What the proxy can apply to another agent. */
export function ProxyOptionFields({ budget, onChange }: OptionFieldsProps): ReactNode {
  const others = budget.pins?.filter((pin) => pin !== 1) ?? [];
  return (
    <div className="option-fields">
      <Option meaning="For a picture that comes with the task. It counts towards N.">
        <Switch
          label="Keep the first image"
          on={budget.pins?.includes(1) ?? false}
          onChange={(on) => onChange({ ...budget, pins: on ? [1, ...others] : others })}
        />
      </Option>
    </div>
  );
}

export function OptionFields({
  budget,
  onChange,
  children,
  hasSlider,
  canClear = true,
}: OptionFieldsProps): ReactNode {
  const choose = (change: Partial<Budget>): void => onChange({ ...budget, ...change });

  return (
    <div className="option-fields">
      {!hasSlider && <Batch budget={budget} onChange={onChange} />}
      <Option meaning={describeDiff(budget)}>
        <Switch label="Send what changed" on={budget.diff} onChange={(diff) => choose({ diff })} />
      </Option>
      <Option meaning={<>For new screenshots. It changes their bytes, not their tokens. {children}</>}>
        <Segments
          label="Screenshot format"
          choices={FORMATS}
          value={budget.format}
          onChange={(format) => choose({ format })}
        />
        {budget.format === 'jpeg' && (
          <OptionNumber
            label="Quality"
            value={budget.quality}
            max={100}
            onChange={(quality) => choose({ quality })}
          />
        )}
      </Option>
      {canClear && (
        <Option meaning={describeClearing(budget)}>
          <Switch
            label="Let the API clear old results"
            on={budget.serverClearing}
            onChange={(serverClearing) => choose({ serverClearing })}
          />
        </Option>
      )}
      {hasSlider && budget.keep !== 'all' && budget.keep > 1 && (
        <span className="option-range hint">
          To elide several images at a time, which keeps the cache for longer, drag “and at least” below N.
        </span>
      )}
    </div>
  );
}

function Batch({ budget, onChange }: OptionFieldsProps): ReactNode {
  const largestBatch = budget.keep === 'all' ? 1 : Math.max(1, budget.keep);
  const apiClears = resultsKept(budget) !== undefined;
  return (
    <Option meaning={apiClears ? 'Batches do not apply while the API clears.' : describeBatch(budget)}>
      <OptionNumber
        label="Elide in batches of"
        value={Math.min(budget.batch, largestBatch)}
        max={largestBatch}
        disabled={largestBatch === 1 || apiClears}
        onChange={(batch) => onChange({ ...budget, batch })}
      />
    </Option>
  );
}

interface OptionNumberProps {
  label: string;
  value: number;
  max: number;
  disabled?: boolean;
  onChange(value: number): void;
}

function OptionNumber({ label, max, ...field }: OptionNumberProps): ReactNode {
  const id = useId();
  return (
    <span className="option-number">
      <label htmlFor={id}>{label}</label>
      <NumberField {...field} id={id} kind={wholeNumbers(1, max)} />
    </span>
  );
}

function Option({ meaning, children }: Record<'meaning' | 'children', ReactNode>): ReactNode {
  return (
    <div>
      <div className="option-control">{children}</div>
      <p className="hint">{meaning}</p>
    </div>
  );
}
