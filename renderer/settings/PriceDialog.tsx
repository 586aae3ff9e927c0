import './settings.css';
import { type ReactNode, useState } from 'react';
import { formatCount } from '#shared/format';
import { familyOf, type Listing, type ModelOverrides, modelIds, type Price } from '#shared/models/models';
import { useApp } from '../state/app';
import { saveSettings } from '../state/commands';
import { useConversation } from '../state/log';
import { Dialog, DialogActions } from '../ui/Dialog';
import { Field, Problem, useSubmit } from '../ui/forms/fields';
import { NumberText } from '../ui/forms/NumberField';
import {
  DOLLARS,
  inheritedPrice,
  isSamePrice,
  modelToPrice,
  RATES,
  type TypedPrice,
  typedFrom,
  withPrice,
} from './prices';

const WRITE_PRICES =
  'Left empty, a five-minute cache write costs 1.25 times the input price, and a one-hour write 2 times.';

interface PriceDialogProps {
  /** The one that it opens at. */
  model: string;
  onClose(): void;
}

/** Another maker's model is in no table: its price was logged with the sessions that used it. */
function useListings(): (id: string) => Listing | undefined {
  const sessions = useApp((app) => app.sessions);
  const setups = useConversation().turns.map(({ envelope }) => envelope.setup);
  return (id) => [...setups, ...sessions].find(({ model, listing }) => model === id && listing)?.listing;
}

/** Corrects any model's price. What is typed outlasts a look at another model, and all is saved together. */
export function PriceDialog({ model, onClose }: PriceDialogProps): ReactNode {
  const models = useApp((app) => app.settings.models);
  const [chosen, setChosen] = useState(model);
  const [edits, setEdits] = useState<ReadonlyMap<string, TypedPrice>>(new Map());
  const listingOf = useListings();
  const { price, takesMarks } = modelToPrice(models, chosen, listingOf(chosen));
  const { submit, busy, problem } = useSubmit(async () => {
    await saveSettings({
      models: [...edits].reduce((all, [id, typed]) => withPrice(all, id, typed, listingOf(id)), models),
    });
    onClose();
  });

  return (
    <Dialog title="Prices" onClose={onClose}>
      <form className="form" onSubmit={submit}>
        <ModelChoice first={model} chosen={chosen} onChange={setChosen} />
        <PriceFields
          key={chosen}
          id={chosen}
          models={models}
          typed={edits.get(chosen) ?? typedFrom(price)}
          onChange={(typed) => setEdits(new Map(edits).set(chosen, typed))}
        />
        <p className="hint">
          In US dollars per million tokens. {takesMarks && WRITE_PRICES} {describeSurcharge(price)} A price
          applies to past sessions too.
        </p>
        <Problem text={problem} />
        <DialogActions submit="Save" busy={busy} />
      </form>
    </Dialog>
  );
}

function describeSurcharge(price: Price | null): string {
  if (!price?.longPrompt) return '';
  const { above, factor, outputFactor = factor } = price.longPrompt;
  const rise =
    outputFactor === factor ? `all cost ${factor}` : `input costs ${factor} and output ${outputFactor}`;
  return `With a prompt of over ${formatCount(above)} tokens, ${rise} times as much.`;
}

interface ModelChoiceProps {
  first: string;
  chosen: string;
  onChange(id: string): void;
}

function ModelChoice({ first, chosen, onChange }: ModelChoiceProps): ReactNode {
  const models = useApp((app) => app.settings.models);
  const sessions = useApp((app) => app.sessions);
  const listingOf = useListings();
  // The list knows only each session's last model.
  const ofOpenSession = useConversation().turns.map(({ envelope }) => envelope.setup.model);
  const used = new Set([...ofOpenSession, ...sessions.map(({ model }) => model)].filter(Boolean));
  const others = [...new Set([first, ...modelIds(models)])].filter((id) => !used.has(id));

  function optionFor(id: string): ReactNode {
    const { price } = modelToPrice(models, id, listingOf(id));
    const note = models[id]?.price ? ' (your price)' : price ? '' : ' (no price)';
    return (
      <option key={id} value={id}>
        {id + note}
      </option>
    );
  }

  return (
    <Field label="Price of">
      {(control) => (
        <select {...control} value={chosen} onChange={(event) => onChange(event.target.value)}>
          {used.size > 0 && <optgroup label="In your sessions">{[...used].sort().map(optionFor)}</optgroup>}
          <optgroup label="Other models">{others.map(optionFor)}</optgroup>
        </select>
      )}
    </Field>
  );
}

interface PriceFieldsProps {
  id: string;
  models: ModelOverrides;
  typed: TypedPrice;
  onChange(typed: TypedPrice): void;
}

function PriceFields({ id, models, typed, onChange }: PriceFieldsProps): ReactNode {
  const inherited = inheritedPrice(models, id, useListings()(id));
  const family = familyOf(id);
  const source = family !== id && models[family]?.price ? `your price for ${family}` : 'the table’s price';
  const isCorrected = !isSamePrice(typed, typedFrom(inherited));
  return (
    <div className="price-fields">
      {RATES.map(([rate, label]) => (
        <Field key={rate} label={label}>
          {(control) => (
            <NumberText
              {...control}
              kind={DOLLARS}
              text={typed[rate]}
              onText={(text) => onChange({ ...typed, [rate]: text })}
            />
          )}
        </Field>
      ))}
      <p className="hint" role="status">
        {inherited
          ? `${isCorrected ? 'In place of' : 'This is'} ${source}: $${inherited.input} in, $${inherited.output} out, $${inherited.cacheRead} a cache read.`
          : 'The table has no price for this model.'}
      </p>
      <button
        type="button"
        className="button small"
        aria-disabled={!isCorrected}
        onClick={() => onChange(typedFrom(inherited))}
      >
        {inherited ? `Use ${source}` : 'Remove the price'}
      </button>
    </div>
  );
}
