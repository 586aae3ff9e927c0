import { type ReactNode, useState } from 'react';
import { Settings } from '#shared/app/settings';
import { InputError } from '#shared/errors';
import { DEFAULT_MODEL, modelIds, modelOf } from '#shared/models/models';
import { type Cloud, type CloudAccess, SIGN_IN } from '#shared/models/providers';
import { Field } from '../ui/forms/fields';

/** The fields stand outside the dialog's form, and Enter in one still saves. */
export const SETTINGS_FORM = 'settings-form';

interface CloudFieldsProps {
  cloud: Cloud;
  route: Route;
  /** Absent until the main process has looked. */
  access: CloudAccess | undefined;
  onChange(changes: Partial<Route>): void;
}

function describeCredentials(cloud: Cloud, access: CloudAccess | undefined): string {
  if (!access) return 'Looking for credentials…';
  if (access.credentials)
    return `Credentials come from ${access.credentials}. No Anthropic key is needed or sent.`;
  return `No credentials were found. ${SIGN_IN[cloud].replaceAll('`', '')}`;
}

export function CloudFields({ cloud, route, access, onChange }: CloudFieldsProps): ReactNode {
  const region = `${cloud}Region` as const;
  return (
    <div className={`cloud-fields ${cloud}`}>
      <TextField
        label="Region"
        value={route[region]}
        placeholder={access?.region}
        onChange={(value) => onChange({ [region]: value })}
      />
      {cloud === 'vertex' && (
        <TextField
          label="Project"
          value={route.vertexProject}
          placeholder={access?.project ?? 'Required'}
          onChange={(vertexProject) => onChange({ vertexProject })}
        />
      )}
      <ModelIdField
        label={cloud === 'bedrock' ? 'Model id or ARN' : 'Model id'}
        model={route.model}
        placeholder={modelOf(route).id}
        onChange={(model) => onChange({ model })}
      />
      <p className="hint" role="status">
        {describeCredentials(cloud, access)}
      </p>
    </div>
  );
}

type ModelIdFieldProps = Omit<TextFieldProps, 'value'> & { model: string };

/** For a model that our table does not name. */
export function ModelIdField({ model, onChange, ...field }: ModelIdFieldProps): ReactNode {
  // What is being typed may pass through one of our names on its way to a longer id.
  const [typedId, setTypedId] = useState<string>();
  const ownId = modelIds({}).includes(model) ? '' : model;

  function typeId(id: string): void {
    setTypedId(id);
    onChange(id.trim() || DEFAULT_MODEL);
  }

  return <TextField {...field} value={typedId?.trim() === model ? typedId : ownId} onChange={typeId} />;
}

interface TextFieldProps {
  label: string;
  hint?: string;
  value: string;
  /** What applies while it is empty. */
  placeholder: string | undefined;
  onChange(value: string): void;
}

export function TextField({ label, hint, onChange, ...input }: TextFieldProps): ReactNode {
  return (
    <Field label={label} hint={hint}>
      {(control) => (
        <input
          {...control}
          {...input}
          form={SETTINGS_FORM}
          spellCheck={false}
          onChange={(event) => onChange(event.target.value)}
        />
      )}
    </Field>
  );
}

export const Route = Settings.pick({
  provider: true,
  baseUrl: true,
  sendKey: true,
  workspaceId: true,
  bedrockRegion: true,
  vertexRegion: true,
  vertexProject: true,
  model: true,
});
/** Where the requests of new sessions go. */
export type Route = Pick<Settings, keyof typeof Route.shape>;

/** `offeredProject` is the environment's. */
export function checkRoute(route: Route, offeredProject: string | undefined): void {
  const mistake = Route.safeParse(route).error?.issues[0];
  if (mistake) throw new InputError(mistake.message);
  if (route.provider === 'vertex' && !route.vertexProject.trim() && !offeredProject)
    throw new InputError('Vertex AI needs a project. Enter the id of a Google Cloud project.');
}
