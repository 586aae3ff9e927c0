import type { ReactNode } from 'react';
import { parsePackages } from '#shared/desktop/packages';
import { messageOf } from '#shared/errors';
import { useApp } from '../../state/app';
import { Field } from '../../ui/forms/fields';

/** The form cannot be sent while a name is wrong. */
export function PackagesField({ onChange }: { onChange(packages: string[]): void }): ReactNode {
  const saved = useApp((app) => app.settings.packages);
  const besides = saved.length > 0 ? `Besides ${saved.join(', ')}, from Settings. ` : '';

  function read(input: HTMLInputElement): void {
    try {
      onChange(parsePackages(input.value));
      input.setCustomValidity('');
    } catch (error) {
      input.setCustomValidity(messageOf(error));
    }
  }

  return (
    <Field label="Extra Debian packages" hint={`${besides}A new set is built once, and then reused.`}>
      {(control) => (
        <input
          {...control}
          spellCheck={false}
          placeholder="jq libreoffice-calc"
          onChange={({ target }) => read(target)}
        />
      )}
    </Field>
  );
}
