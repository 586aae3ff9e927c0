import type { ReactNode, Ref } from 'react';
import { openFind } from '../find/open';
import { isExport } from '../host';
import { regainFocus, startPresenting } from '../present/presenting';
import { showDialog } from '../state/app';
import { Icon, type IconName } from '../ui/Icon';

/** The ways to search a session, and to show it to someone else. They give up their words when the header is short of room. */
export function Sharing(): ReactNode {
  return (
    <div className="sharing">
      <Way icon="search" label="Find" hint="Find in this session" onOpen={openFind} />
      <Way
        ref={regainFocus}
        icon="present"
        label="Present"
        hint="Present full screen"
        onOpen={startPresenting}
      />
      {!isExport && (
        <Way icon="export" label="Export…" hint="Export as one file" onOpen={() => showDialog('export')} />
      )}
    </div>
  );
}

interface WayProps {
  ref?: Ref<HTMLButtonElement>;
  icon: IconName;
  label: string;
  hint: string;
  onOpen(): void;
}

function Way({ ref, icon, label, hint, onOpen }: WayProps): ReactNode {
  return (
    <button
      ref={ref}
      type="button"
      className="button quiet"
      aria-label={label}
      title={hint}
      onClick={() => onOpen()}
    >
      <Icon name={icon} />
      <span>{label}</span>
    </button>
  );
}
