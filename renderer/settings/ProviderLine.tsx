import type { ReactNode } from 'react';
import { describeLimits, hostOf } from '#shared/models/limits';
import { modelOf } from '#shared/models/models';
import { useApp } from '../state/app';
import { useLog } from '../state/log';

/** Where the open session's requests go, the limits that its plans keep to, and the tool that it declared. */
export function ProviderLine(): ReactNode {
  const setup = useLog((log) => log.setup);
  const overrides = useApp((app) => app.settings.models);
  if (!setup) return null;
  const model = modelOf(setup, overrides);
  const tool = setup.tools.map(({ type }) => String(type)).find((type) => type.startsWith('computer_'));
  const line = [
    `${hostOf(model).name}: ${describeLimits(model)}`,
    setup.plainTools ? 'plain tools' : !setup.listing && tool,
  ]
    .filter(Boolean)
    .join(' · ');
  return (
    <p className="hint provider-line" title={line}>
      {line}
    </p>
  );
}
