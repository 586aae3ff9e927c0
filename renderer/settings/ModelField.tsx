import type { ReactNode } from 'react';
import { chosenModel, type ModelOverrides, modelIds, modelOf } from '#shared/models/models';
import type { Provider } from '#shared/models/providers';
import { useApp } from '../state/app';
import { Field } from '../ui/forms/fields';

interface ModelFieldProps {
  model: string;
  /** The saved one unless given. */
  provider?: Provider;
  models?: ModelOverrides;
  onChange(model: string): void;
}

export function ModelField({ model, provider, models: given, onChange }: ModelFieldProps): ReactNode {
  const { models: savedModels, model: saved, provider: savedProvider } = useApp((app) => app.settings);
  const models = given ?? savedModels;
  const route = { model, provider: provider ?? savedProvider };
  const { price } = chosenModel(route, models);
  const listed = route.provider === 'anthropic' ? '' : ', at Anthropic’s list price';
  const whose = price === modelOf(route).price ? listed : ', at your price';
  const hint = price
    ? `$${price.input} in, $${price.output} out per million tokens${whose}.`
    : 'Its price is not known, so no spend limit holds.';
  return (
    <Field label="Model" hint={hint}>
      {(control) => (
        <select {...control} value={model} onChange={(event) => onChange(event.target.value)}>
          {[...new Set([...modelIds(models), saved, model])].map((id) => (
            <option key={id}>{id}</option>
          ))}
        </select>
      )}
    </Field>
  );
}
