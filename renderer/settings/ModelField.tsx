import type { ReactNode } from 'react';
import { findModel, modelIds } from '#shared/models';
import { useApp } from '../state/app';
import { Field } from '../ui/Field';

interface ModelFieldProps {
  model: string;
  onChange(model: string): void;
}

export function ModelField({ model, onChange }: ModelFieldProps): ReactNode {
  const { models, model: saved } = useApp((app) => app.settings);
  const { price } = findModel(model, models);
  const hint = price
    ? `$${price.input} in, $${price.output} out per million tokens.`
    : 'Its price is not known.';
  return (
    <Field label="Model" hint={hint}>
      {(control) => (
        <select {...control} value={model} onChange={(event) => onChange(event.target.value)}>
          {[...new Set([...modelIds(models), saved])].map((id) => (
            <option key={id}>{id}</option>
          ))}
        </select>
      )}
    </Field>
  );
}
