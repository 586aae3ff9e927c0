import type { ReactNode } from 'react';
import type { Budget } from '#shared/log/options';
import { OptionFields } from '../context/options/OptionFields';
import { Fold } from '../ui/forms/Fold';
import { Field, Switch } from '../ui/forms/fields';
import { NumberText } from '../ui/forms/NumberField';
import { KEEPS } from '../ui/forms/number-kinds';

interface TextProps {
  text: string;
  onText(text: string): void;
}

/** N, in a dialog that starts something. With `whenEmpty`, which says what no N means, it may be left empty. */
export function KeepField({ whenEmpty, ...typed }: TextProps & { whenEmpty?: string }): ReactNode {
  return (
    <Field label="Only send N most recent images" hint="A number, or All. Change it any time.">
      {(control) => (
        <NumberText {...control} {...typed} required={!whenEmpty} placeholder={whenEmpty} kind={KEEPS} />
      )}
    </Field>
  );
}

export function SystemPromptField({ hint, text, onText }: TextProps & { hint?: string }): ReactNode {
  return (
    <Field label="Add to the system prompt" hint={hint}>
      {(control) => <textarea {...control} value={text} onChange={({ target }) => onText(target.value)} />}
    </Field>
  );
}

interface OptionsFoldProps {
  /** Absent when the budget is settled already. */
  budget: Budget | undefined;
  onBudget(budget: Budget): void;
  canClear: boolean;
  recall: boolean;
  onRecall(recall: boolean): void;
}

/** What Options holds beside the slider, and recall, which only a new session can choose. */
export function OptionsFold({ budget, onBudget, canClear, recall, onRecall }: OptionsFoldProps): ReactNode {
  return (
    <Fold title="Options" chosen={recall ? ['recall'] : []}>
      <Switch
        label="Recall elided images"
        hint="Claude may ask for one again by its number. It counts towards N."
        on={recall}
        onChange={onRecall}
      />
      {budget && <OptionFields budget={budget} onChange={onBudget} canClear={canClear} />}
    </Fold>
  );
}
