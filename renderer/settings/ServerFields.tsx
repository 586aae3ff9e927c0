import type { ReactNode } from 'react';
import { describeKeyRoute } from '#shared/models/base-url';
import type { KeyStatus } from '#shared/models/providers';
import { ANTHROPIC_URL } from '#shared/models/providers';
import { Fold } from '../ui/forms/Fold';
import { Switch } from '../ui/forms/fields';
import { ModelIdField, type Route, TextField } from './CloudFields';

interface ServerFieldsProps {
  route: Route;
  /** Absent until the main process has looked. */
  status: KeyStatus | undefined;
  hasTypedKey: boolean;
  plainTools: boolean;
  onChange(changes: Partial<Route>): void;
  onPlainTools(on: boolean): void;
}

function describeServer({ baseUrl, sendKey }: Route, status: KeyStatus | undefined, hasKey: boolean): string {
  if (status?.serverFromEnvironment)
    return `ANTHROPIC_BASE_URL wins over this. ${describeKeyRoute(status.serverFromEnvironment, hasKey)}`;
  if (!baseUrl.trim()) return 'Any server that speaks the Messages API.';
  return describeKeyRoute(baseUrl.trim(), sendKey && hasKey);
}

/** For a server other than Anthropic's. */
export function ServerFields({
  route,
  status,
  hasTypedKey,
  plainTools,
  onChange,
  onPlainTools,
}: ServerFieldsProps): ReactNode {
  const isInUse = route.baseUrl !== '' || plainTools;
  const hasEarlierKey = Boolean(status?.anthropic);
  const hasKey = hasEarlierKey || hasTypedKey;
  // A key that was entered for one server goes to another only when its owner says so.
  const typeAddress = (baseUrl: string): void =>
    onChange({ baseUrl, sendKey: hasTypedKey || !hasEarlierKey || baseUrl === '' });

  return (
    <Fold title="Gateway or local server" startsOpen={isInUse}>
      <div className="field-pair">
        <TextField
          label="Base URL"
          hint={describeServer(route, status, hasKey)}
          value={route.baseUrl}
          placeholder={ANTHROPIC_URL}
          onChange={typeAddress}
        />
        <ModelIdField
          label="Model id"
          model={route.model}
          placeholder="One that is not listed"
          onChange={(model) => onChange({ model })}
        />
      </div>
      <div className="field-pair">
        <Switch
          label="Plain tools"
          hint="For a server with no built-in tools or betas."
          on={plainTools}
          onChange={onPlainTools}
        />
        {route.baseUrl.trim() !== '' && hasKey && (
          <Switch
            label="Send the key"
            hint="For a server that asks for it."
            on={route.sendKey}
            onChange={(sendKey) => onChange({ sendKey })}
          />
        )}
      </div>
    </Fold>
  );
}
