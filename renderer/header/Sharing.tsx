import type { ReactNode } from 'react';
import { startPresenting } from '../present/presenting';
import { showDialog } from '../state/app';
import { Icon } from '../ui/Icon';

const WAYS = [
  { icon: 'present', label: 'Present', hint: 'Present full screen', open: startPresenting },
  { icon: 'export', label: 'Export…', hint: 'Export as one file', open: () => showDialog('export') },
  { icon: 'replay', label: 'Replay…', hint: 'Replay in a new desktop', open: () => showDialog('replay') },
] as const;

/** The ways to show a session to someone else. They give up their words when the header is short of room. */
export function Sharing(): ReactNode {
  return (
    <div className="sharing">
      {WAYS.map(({ icon, label, hint, open }) => (
        <button
          key={icon}
          type="button"
          className="button quiet"
          aria-label={label}
          title={hint}
          onClick={() => open()}
        >
          <Icon name={icon} />
          <span>{label}</span>
        </button>
      ))}
    </div>
  );
}
