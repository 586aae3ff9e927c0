import './network.css';
import type { ReactNode } from 'react';
import { Field, SegmentsField } from '../ui/forms/fields';
import type { NetworkDraft } from './draft';

const MODES = [
  ['off', 'Off'],
  ['hosts', 'Only these hosts'],
  ['on', 'Everything'],
] as const;

const HINTS: Record<NetworkDraft['mode'], string> = {
  off: 'The desktop reaches no host.',
  hosts: 'Any other is blocked, and you can allow it from the transcript.',
  on: 'The internet and your local network (LAN).',
};

interface NetworkFieldsProps {
  draft: NetworkDraft;
  onChange(draft: NetworkDraft): void;
}

export function NetworkFields({ draft, onChange }: NetworkFieldsProps): ReactNode {
  const { mode, hosts, ports } = draft;
  return (
    <div className="network-fields">
      <SegmentsField
        label="Network"
        choices={MODES}
        value={mode}
        onChange={(chosen) => onChange({ ...draft, mode: chosen })}
        hint={HINTS[mode]}
      />
      <Field label="Forwarded ports" hint="Your localhost, in the desktop.">
        {(control) => (
          <input
            {...control}
            type="text"
            placeholder="3000, 8080"
            value={ports}
            onChange={(event) => onChange({ ...draft, ports: event.target.value })}
          />
        )}
      </Field>
      {mode === 'hosts' && (
        <Field label="Allowed hosts">
          {(control) => (
            <input
              {...control}
              type="text"
              required
              spellCheck={false}
              placeholder="example.com, *.example.com"
              value={hosts}
              onChange={(event) => onChange({ ...draft, hosts: event.target.value })}
            />
          )}
        </Field>
      )}
    </div>
  );
}
