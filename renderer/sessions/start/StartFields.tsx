import './start.css';
import type { ReactNode } from 'react';
import type { Params } from '#shared/app/contract';
import type { Copy } from '../../files/copies';
import { Fold } from '../../ui/forms/Fold';
import { Field } from '../../ui/forms/fields';
import { CopiesField } from './CopiesField';
import { PackagesField } from './PackagesField';
import { ProfileField } from './profiles';

export type From = NonNullable<Params<'start'>['from']>;

interface StartFieldsProps {
  from: From;
  onChange(changes: From): void;
  copies: Copy[];
  onCopies(copies: Copy[]): void;
  hasTask: boolean;
}

const NOUNS = { setup: 'a set-up command', open: 'a page', profile: 'a profile', packages: 'packages' };

function listOf(text: string): string[] | undefined {
  return text.trim() === '' ? undefined : [text];
}

/** Folded away, with a summary that names what is inside. */
export function StartFields({ from, onChange, copies, onCopies, hasTask }: StartFieldsProps): ReactNode {
  const chosen = Object.entries(NOUNS).flatMap(([name, noun]) =>
    from[name as keyof From]?.length ? noun : [],
  );
  if (copies.length > 0) chosen.unshift('files');
  return (
    <Fold title="Start from my things" chosen={chosen}>
      <CopiesField copies={copies} onChange={onCopies} leavesImages={hasTask} />
      <Field label="Set-up command" hint="Bash, in the home folder. End a server’s command with &.">
        {(control) => (
          <textarea
            {...control}
            className="command"
            spellCheck={false}
            placeholder="cd site && python3 -m http.server 8000 &"
            onChange={({ target }) => onChange({ setup: listOf(target.value) })}
          />
        )}
      </Field>
      <Field label="Page to open" hint="An address, or a copied file such as site/index.html.">
        {(control) => (
          <input
            {...control}
            spellCheck={false}
            placeholder="localhost:8000"
            onChange={({ target }) => onChange({ open: listOf(target.value) })}
          />
        )}
      </Field>
      <ProfileField profile={from.profile} onChange={(profile) => onChange({ profile })} />
      <PackagesField onChange={(packages) => onChange({ packages })} />
    </Fold>
  );
}
