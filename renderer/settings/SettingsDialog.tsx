import './settings.css';
import { type ReactNode, useState } from 'react';
import { formatSize } from '#shared/geometry';
import { Effort, findModel } from '#shared/models';
import { parseScreenSize } from '#shared/settings';
import { closeDialog, useApp } from '../state/app';
import { saveSettings, setKey } from '../state/commands';
import { checkReadiness } from '../state/link';
import { Dialog, DialogActions } from '../ui/Dialog';
import { Field } from '../ui/Field';
import { Problem } from '../ui/Problem';
import { useSubmit } from '../ui/useSubmit';
import { KeyForm } from './KeyForm';
import { LimitFields, type Limits } from './LimitFields';
import { ModelField } from './ModelField';
import { SandboxFields } from './SandboxFields';
import { draftOf, settingsOf } from './sandbox-draft';

export function SettingsDialog(): ReactNode {
  const key = useApp((app) => app.readiness?.key);
  const [typedKey, setTypedKey] = useState('');
  return (
    <Dialog title="Settings" onClose={closeDialog}>
      {key && <KeyForm status={key} typed={typedKey} onType={setTypedKey} />}
      <SessionDefaults typedKey={typedKey} />
    </Dialog>
  );
}

function SessionDefaults({ typedKey }: { typedKey: string }): ReactNode {
  const saved = useApp((app) => app.settings);
  const [model, setModel] = useState(saved.model);
  const [wantedEffort, setWantedEffort] = useState(saved.effort);
  const [size, setSize] = useState(formatSize(saved.size));
  const [limits, setLimits] = useState<Partial<Limits>>({});
  const [systemPrompt, setSystemPrompt] = useState(saved.systemPrompt);
  const [sandbox, setSandbox] = useState(draftOf(saved));

  const { efforts } = findModel(model, saved.models);
  const effort = efforts.find((offered) => offered === wantedEffort) ?? null;
  const { submit, busy, problem } = useSubmit(async () => {
    const parsed = { size: parseScreenSize(size, 'The screen size'), ...limits };
    // Whoever pastes a key and presses Save means the key too.
    if (typedKey.trim() !== '') await setKey(typedKey);
    await saveSettings({ model, effort, systemPrompt, ...parsed, ...settingsOf(sandbox) });
    if (sandbox.dockerHost !== saved.dockerHost) await checkReadiness();
    closeDialog();
  });

  return (
    <form className="form" onSubmit={submit}>
      <div className="settings-columns">
        <div className="form">
          <div className="field-pair">
            <ModelField model={model} onChange={setModel} />
            <Field label="Effort" hint="How hard the model thinks.">
              {(control) => (
                <select
                  {...control}
                  value={effort ?? ''}
                  onChange={(event) => setWantedEffort(Effort.safeParse(event.target.value).data ?? null)}
                >
                  <option value="">The model’s default</option>
                  {efforts.map((offered) => (
                    <option key={offered}>{offered}</option>
                  ))}
                </select>
              )}
            </Field>
            <Field label="Screen size" hint="A larger screen costs more per image.">
              {(control) => (
                <input {...control} value={size} onChange={(event) => setSize(event.target.value)} />
              )}
            </Field>
          </div>
          <LimitFields limits={saved} onChange={(changes) => setLimits({ ...limits, ...changes })} />
          <Field
            label="Extra system prompt"
            hint="Added to Afterimage’s own, in sessions that start from now on."
          >
            {(control) => (
              <textarea
                {...control}
                value={systemPrompt}
                onChange={(event) => setSystemPrompt(event.target.value)}
              />
            )}
          </Field>
        </div>
        <SandboxFields draft={sandbox} onChange={setSandbox} />
      </div>
      <Problem text={problem} />
      <DialogActions submit="Save" busy={busy} />
    </form>
  );
}
