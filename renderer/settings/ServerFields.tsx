import { type ReactNode, useState } from 'react';
import { describeKeyRoute } from '#shared/models/base-url';

import type { KeyStatus } from '#shared/models/providers';
import { Switch } from '../ui/form';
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
  const [isInUse] = useState(route.baseUrl !== '' || plainTools);
  const hasEarlierKey = Boolean(status?.anthropic);
  const hasKey = hasEarlierKey || hasTypedKey;
  // A key that was entered for one server goes to another only when its owner says so.
  const typeAddress = (baseUrl: string): void =>
    onChange({ baseUrl, sendKey: hasTypedKey || !hasEarlierKey || baseUrl === '' });

  return (
    <details className="other-server" open={isInUse}>
      <summary>Gateway or local server</summary>
      <div className="server-fields">
        <TextField
          label="Base URL"
          hint={describeServer(route, status, hasKey)}
          value={route.baseUrl}
          placeholder="https://api.anthropic.com"
          onChange={typeAddress}
        />
        <ModelIdField
          label="Model id"
          model={route.model}
          placeholder="One that is not listed"
          onChange={(model) => onChange({ model })}
        />
        <div className="server-switches">
          <div className="control-row">
            <Switch label="Plain tools" on={plainTools} onChange={onPlainTools} />
            {route.baseUrl.trim() !== '' && hasKey && (
              <Switch label="Send the key" on={route.sendKey} onChange={(sendKey) => onChange({ sendKey })} />
            )}
          </div>
          <p className="hint">For a server with no built-in tools or betas.</p>
        </div>
      </div>
    </details>
  );
}
