import { type ReactNode, useState } from 'react';
import type { Forecast } from '#shared/forecast/forecast';
import { parsePins } from '#shared/log/options';
import { imageCount } from '#shared/log/transcript';
import { lastWordsOf, parseEdits } from '#shared/variant/edits';
import { PinsField } from '../../context/options/PinsField';
import { ModelField } from '../../settings/ModelField';
import { usePreview } from '../../state/preview';
import { Dialog, DialogActions } from '../../ui/Dialog';
import { Field, Problem, Segments, useSubmit } from '../../ui/forms/fields';
import { chooseRecorded, setChanges, useChanges } from './question';

/** Text that is added to the recorded one, or takes its place. Both are kept while the user switches. */
interface Rewording {
  mode: 'add' | 'replace';
  add: string;
  replace: string;
}

function rewordingOf(recorded: string, add = '', replace?: string): Rewording {
  return { mode: replace === undefined ? 'add' : 'replace', add, replace: replace ?? recorded };
}

function added({ mode, add }: Rewording): string | undefined {
  return mode === 'add' && add.trim() ? add : undefined;
}

function replaced({ mode, replace }: Rewording, recorded: string): string | undefined {
  return mode === 'replace' && replace !== recorded ? replace : undefined;
}

interface EditDialogProps {
  session: string;
  record: Forecast;
  onClose(): void;
}

export function EditDialog({ session, record, onClose }: EditDialogProps): ReactNode {
  const { conversation, turn, budget } = record;
  const { setup } = turn.envelope;
  const lastWords = lastWordsOf(conversation, turn)?.text ?? '';
  const ownPins = budget.pins ?? [];
  const { pins: chosenPins, edits } = useChanges(session);
  const previewed = usePreview(({ mode, draft }) => (mode === 'what-if' ? draft?.pins : undefined));
  const [pins, setPins] = useState((chosenPins ?? previewed ?? ownPins).join(', '));
  const [model, setModel] = useState(edits.model ?? setup.model);
  const [system, setSystem] = useState(rewordingOf(setup.system, edits.system, edits.wholeSystem));
  const [message, setMessage] = useState(rewordingOf(lastWords, edits.message, edits.lastMessage));

  const { submit, busy, problem } = useSubmit(async () => {
    const numbers = pins.trim() ? parsePins(pins, 'Pinned images') : [];
    const edited = parseEdits({
      model: model === setup.model ? undefined : model,
      system: added(system),
      wholeSystem: replaced(system, setup.system),
      message: added(message),
      lastMessage: replaced(message, lastWords),
    });
    setChanges(session, { pins: String(numbers) === String(ownPins) ? undefined : numbers, edits: edited });
    chooseRecorded(record);
    onClose();
  });

  return (
    <Dialog title={`Edit turn ${turn.number}`} className="ask-edit" onClose={onClose}>
      <form className="form" onSubmit={submit}>
        <div className="field-pair">
          <PinsField images={imageCount(turn)} text={pins} onText={setPins} />
          <ModelField model={model} provider={record.model.provider} onChange={setModel} />
        </div>
        <RewordingField
          label="System prompt"
          names={['Add to it', 'Rewrite it']}
          value={system}
          onChange={setSystem}
        />
        <RewordingField
          label="Message"
          names={['Add one', lastWords && 'Rewrite the last']}
          value={message}
          onChange={setMessage}
        />
        <p className="hint">
          The session stays as it is. Another model gets none of the earlier thinking, and the newest models
          drop the thinking that follows a change.
        </p>
        <Problem text={problem} />
        <DialogActions submit="Done" busy={busy} />
      </form>
    </Dialog>
  );
}

interface RewordingFieldProps {
  label: string;
  /** With no name for replacing, there is nothing to replace. */
  names: [add: string, replace: string];
  value: Rewording;
  onChange(value: Rewording): void;
}

function RewordingField({ label, names: [add, replace], value, onChange }: RewordingFieldProps): ReactNode {
  return (
    <div className="rewording">
      {replace && (
        <Segments
          label={`How the ${label.toLowerCase()} changes`}
          choices={[
            ['add', add],
            ['replace', replace],
          ]}
          value={value.mode}
          onChange={(mode) => onChange({ ...value, mode })}
        />
      )}
      <Field label={label}>
        {(control) => (
          <textarea
            {...control}
            value={value[value.mode]}
            onChange={(event) => onChange({ ...value, [value.mode]: event.target.value })}
          />
        )}
      </Field>
    </div>
  );
}
