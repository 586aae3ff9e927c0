import './shortcuts.css';
import type { ReactNode } from 'react';
import { COMMANDS, type CommandEntry } from '#shared/app/menu';
import { IS_DESKTOP, IS_MAC } from '../host/platform';
import { closeDialog } from '../state/app';
import { CloseButton, Dialog } from '../ui/Dialog';
import { Switch } from '../ui/forms/fields';
import { allowSingleKeys, useSingleKeys } from './keyboard';
import { COMMAND_TABLE, GROUPS } from './table';

type Line = [label: string, keys: string[]];

const IN_PLACE: Line[] = [
  ['Rows: another turn', ['↑', '↓']],
  ['Rows: open the image', ['Enter']],
  ['Rows: follow the session', ['Esc']],
  ['Slider, tabs, pane edges', ['←', '→']],
  ['Taken-over desktop: in or out', ['F6']],
];

const MENU_ITEMS: Partial<Record<string, CommandEntry>> = COMMANDS;

function keysOf(name: string, key: string): string[] {
  const single = /[A-Z]/.test(key) ? `Shift+${key}` : key.toUpperCase();
  const chord = MENU_ITEMS[name]?.accelerator.replace('CmdOrCtrl+', IS_MAC ? '⌘' : 'Ctrl+');
  return IS_DESKTOP && chord ? [chord, single] : [single];
}

function linesIn(group: string): Line[] {
  return Object.entries(COMMAND_TABLE)
    .filter(([, command]) => command.group === group)
    .map(([name, { label, key }]) => [label, keysOf(name, key)]);
}

export function ShortcutsDialog(): ReactNode {
  return (
    <Dialog title="Keyboard shortcuts" className="wide shortcuts" onClose={closeDialog}>
      <div className="shortcut-groups">
        {GROUPS.map((group) => (
          <Group key={group} title={group} lines={linesIn(group)} />
        ))}
        <Group title="With the focus on" lines={IN_PLACE} />
      </div>
      <div className="dialog-actions">
        <CloseButton primary>Close</CloseButton>
        <Switch label="Single keys, outside text fields" on={useSingleKeys()} onChange={allowSingleKeys} />
      </div>
    </Dialog>
  );
}

function Group({ title, lines }: { title: string; lines: Line[] }): ReactNode {
  return (
    <section>
      <h3>{title}</h3>
      <dl>
        {lines.map(([label, keys]) => (
          <div key={label}>
            <dt>{label}</dt>
            {keys.map((key) => (
              <dd key={key}>
                <kbd>{key}</kbd>
              </dd>
            ))}
          </div>
        ))}
      </dl>
    </section>
  );
}
