import type { ReactNode } from 'react';
import { type Pace, SWEEP_LIMITS } from '#shared/sweeps/order';
import { Field } from '../ui/forms/fields';
import { NumberText } from '../ui/forms/NumberField';
import { decimals, wholeNumbers } from '../ui/forms/number-kinds';

const PARALLEL = wholeNumbers(1, SWEEP_LIMITS.parallel);
const CAP = decimals(0.0001);

export type PaceTexts = Record<keyof Pace, string>;

/** Throws what is wrong with a field. */
export function readPace(texts: PaceTexts): Pace {
  const [parallel, cap] = [PARALLEL.read(texts.parallel), CAP.read(texts.cap)];
  if (parallel === undefined) throw new Error(`For the runs at once, give ${PARALLEL.expected}.`);
  if (cap === undefined && texts.cap !== '') throw new Error(`For the cap, give ${CAP.expected}.`);
  return { parallel, cap };
}

export function PaceFields({
  texts,
  onChange,
}: {
  texts: PaceTexts;
  onChange(changes: Partial<PaceTexts>): void;
}): ReactNode {
  return (
    <div className="field-pair">
      <Field label="Runs at once" hint="Each has a desktop of its own.">
        {(control) => (
          <NumberText
            {...control}
            required
            kind={PARALLEL}
            text={texts.parallel}
            onText={(parallel) => onChange({ parallel })}
          />
        )}
      </Field>
      <Field label="Spend cap, $" hint="For the whole sweep. Requests under way can pass it.">
        {(control) => (
          <NumberText
            {...control}
            placeholder="None"
            kind={CAP}
            text={texts.cap}
            onText={(cap) => onChange({ cap })}
          />
        )}
      </Field>
    </div>
  );
}
