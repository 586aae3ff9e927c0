import { parsePackages } from '#shared/desktop/packages';
import { SystemPromptField } from '../sessions/fields';
import { useUnsent } from '../state/unsent';
import { Segments } from '../ui/forms/fields';
import { ServerFields } from './ServerFields';
import { SECTIONS, Section, type SectionName, type Shown, ThemeField } from './sections';
import './settings.css';
import { type ReactNode, useState } from 'react';
import { parseNamespace, parseScreenSize } from '#shared/app/settings';
import { InputError } from '#shared/errors';
import { formatSize } from '#shared/geometry';
import { describeLimits } from '#shared/models/limits';
import {
  chosenModel,
  DEFAULT_MODEL,
  Effort,
  familyOf,
  type Model,
  type ModelOverrides,
  modelOf,
  withPlainTools,
} from '#shared/models/models';
import { type KeyStatus, PROVIDERS, Provider } from '#shared/models/providers';
import { closeDialog, useApp } from '../state/app';
import { saveSettings, setKey } from '../state/commands';
import { checkReadiness } from '../state/link';
import { Dialog, DialogActions } from '../ui/Dialog';
import { Field, Problem, useSubmit } from '../ui/forms/fields';
import { CloudFields, checkRoute, Route, SETTINGS_FORM, TextField } from './CloudFields';
import { KeyForm } from './KeyForm';
import { LimitFields, type Limits } from './LimitFields';
import { ModelField } from './ModelField';
import { PriceDialog } from './PriceDialog';
import { isSameEngine, SandboxFields, sandboxDraftOf, settingsOf } from './SandboxFields';

export function SettingsDialog(): ReactNode {
  const key = useApp((app) => app.readiness?.key);
  const saved = useApp((app) => app.settings);
  const [route, setRoute] = useState(() => Route.parse(saved));
  const [wantsPlainTools, setWantsPlainTools] = useState<boolean>();
  const isSavedAsPlain = Boolean(chosenModel(route, saved.models).plainTools);
  const plainTools = wantsPlainTools ?? isSavedAsPlain;
  const models =
    plainTools === isSavedAsPlain
      ? saved.models
      : withPlainTools(saved.models, modelOf(route).id, plainTools);
  const [typedKey, setTypedKey] = useState('');
  const [section, show] = useState<SectionName>('model');
  const shown = { section, show };
  const [isPricing, setPricing] = useState(false);
  const change = (changes: Partial<Route>): void => setRoute({ ...route, ...changes });
  return (
    <>
      <Dialog title="Settings" className="wide settings" onClose={closeDialog}>
        <Segments<SectionName> label="Section" choices={SECTIONS} value={section} onChange={show} />
        <Section name="model" shown={shown}>
          <ProviderField
            model={chosenModel(route, models)}
            onChange={(chosen) => {
              setWantsPlainTools(undefined);
              change(movedTo(chosen, route));
            }}
          />
          {route.provider === 'anthropic' ? (
            <div className="key-fields">
              {key && (
                <KeyForm
                  status={{ ...key, source: key.anthropic ?? null }}
                  typed={typedKey}
                  onType={(typed) => {
                    setTypedKey(typed);
                    // A key that is entered beside an address is meant for it.
                    change({ sendKey: true });
                  }}
                />
              )}
              <TextField
                label="Workspace ID"
                hint="Only for a key with no workspace."
                value={route.workspaceId}
                placeholder="wrkspc_…"
                onChange={(id) => change({ workspaceId: id })}
              />
            </div>
          ) : (
            <CloudFields
              cloud={route.provider}
              route={route}
              access={key?.clouds?.[route.provider]}
              onChange={change}
            />
          )}
          {route.provider === 'anthropic' && (
            <ServerFields
              route={route}
              status={key}
              hasTypedKey={typedKey.trim() !== ''}
              plainTools={plainTools}
              onChange={change}
              onPlainTools={setWantsPlainTools}
            />
          )}
        </Section>
        <SessionDefaults
          shown={shown}
          route={route}
          models={models}
          typedKey={route.provider === 'anthropic' ? typedKey : ''}
          onKeyTaken={() => setTypedKey('')}
          onModel={(model) => {
            setWantsPlainTools(undefined);
            change({ model });
          }}
          onPrices={() => setPricing(true)}
        />
      </Dialog>
      {/* Beside it, since React would pass this one's close event on to a dialog around it. */}
      {isPricing && <PriceDialog model={modelOf(route).id} onClose={() => setPricing(false)} />}
    </>
  );
}

/** One provider's own id for a model means nothing to the next. */
function movedTo(provider: Provider, { model }: Route): Partial<Route> {
  const name = familyOf(model);
  return { provider, model: name.startsWith('arn:') ? DEFAULT_MODEL : name };
}

/** Keeps the dialog open on a key that will not do what its user expects. */
function checkKeyTaken(key: KeyStatus | undefined, couldStore: boolean): void {
  if (key?.variable)
    throw new InputError(`Saved, but ${key.variable} wins over this key. Start Afterimage without it.`);
  if (couldStore && key?.typed === 'memory')
    throw new InputError(
      'Saved, but no keyring could encrypt the key, so it is held only until Afterimage quits.',
    );
}

interface SessionDefaultsProps {
  shown: Shown;
  route: Route;
  /** As they would be saved. */
  models: ModelOverrides;
  typedKey: string;
  onKeyTaken(): void;
  onModel(model: string): void;
  onPrices(): void;
}

function SessionDefaults({
  shown,
  route,
  models,
  typedKey,
  onKeyTaken,
  onModel,
  onPrices,
}: SessionDefaultsProps): ReactNode {
  const saved = useApp((app) => app.settings);
  const offeredProject = useApp((app) => app.readiness?.key.clouds?.vertex.project);
  const couldStore = useApp((app) => app.readiness?.key.canStore ?? false);
  const [wantedEffort, setWantedEffort] = useState(saved.effort);
  const [size, setSize] = useState(formatSize(saved.size));
  const [limits, setLimits] = useState<Partial<Limits>>({});
  const [systemPrompt, setSystemPrompt] = useUnsent('system-prompt', saved.systemPrompt);
  const [sandbox, setSandbox] = useState(sandboxDraftOf(saved));

  const { efforts, price } = chosenModel(route, models);
  const effort = efforts.find((offered) => offered === wantedEffort) ?? null;
  const { submit, busy, problem } = useSubmit(async () => {
    const parsed = {
      size: parseScreenSize(size, 'The screen size'),
      packages: parsePackages(sandbox.packages),
      namespace: parseNamespace(sandbox.namespace, 'The namespace'),
      ...limits,
    };
    checkRoute(route, offeredProject);
    // Whoever pastes a key and presses Save means the key too.
    const hasKey = typedKey.trim() !== '';
    if (hasKey) await setKey(typedKey).then(onKeyTaken);
    await saveSettings({ ...route, models, effort, systemPrompt, ...settingsOf(sandbox), ...parsed });
    setSystemPrompt(undefined);
    if (
      !isSameEngine(settingsOf(sandbox), saved) ||
      sandbox.image !== saved.image ||
      route.provider !== saved.provider ||
      route.baseUrl !== saved.baseUrl ||
      models !== saved.models
    )
      await checkReadiness();
    if (useApp.getState().settings.provider !== route.provider)
      throw new InputError(
        'Saved, but AFTERIMAGE_PROVIDER names another provider. Start Afterimage without it.',
      );
    if (hasKey) checkKeyTaken(useApp.getState().readiness?.key, couldStore);
    closeDialog();
  });

  return (
    <form id={SETTINGS_FORM} className="form" onSubmit={submit}>
      <Section name="model" shown={shown}>
        <div className="field-pair">
          <ModelField model={route.model} provider={route.provider} models={models} onChange={onModel} />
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
        </div>
        <p>
          <button type="button" className="link" onClick={onPrices}>
            Correct a price…
          </button>
        </p>
      </Section>
      <Section name="sessions" shown={shown}>
        <LimitFields
          isPriced={price !== null}
          limits={saved}
          onChange={(changes) => setLimits({ ...limits, ...changes })}
        />
        <SystemPromptField
          hint="Added to Afterimage’s own, in sessions that start from now on."
          text={systemPrompt}
          onText={setSystemPrompt}
        />
      </Section>
      <Section name="desktop" shown={shown}>
        <SandboxFields draft={sandbox} onChange={setSandbox}>
          <Field label="Screen size" hint="A larger screen costs more per image.">
            {(control) => (
              <input {...control} value={size} onChange={(event) => setSize(event.target.value)} />
            )}
          </Field>
        </SandboxFields>
      </Section>
      <Section name="appearance" shown={shown}>
        <ThemeField />
      </Section>
      <Problem text={problem} />
      <DialogActions submit="Save" busy={busy} />
    </form>
  );
}

interface ProviderFieldProps {
  model: Model;
  onChange(provider: Provider): void;
}

function ProviderField({ model, onChange }: ProviderFieldProps): ReactNode {
  return (
    <Field
      label="Provider"
      hint={`${describeLimits(model).replace(/^no/, 'No')}, ${model.plainTools ? 'plain tools' : model.computerTool}.`}
    >
      {(control) => (
        <select
          {...control}
          value={model.provider}
          onChange={(event) => onChange(Provider.parse(event.target.value))}
        >
          {Provider.options.map((provider) => (
            <option key={provider} value={provider}>
              {PROVIDERS[provider].name}
            </option>
          ))}
        </select>
      )}
    </Field>
  );
}
