import type { ReactNode } from 'react';
import type { KeyStatus } from '#shared/models/providers';
import { setKey } from '../state/commands';
import { Field, Problem, useSubmit } from '../ui/forms/fields';

function describeKey({ variable, typed, canStore }: KeyStatus): string {
  if (variable && typed)
    return `The key that you entered is not in use, because ${variable} wins. Start Afterimage without it.`;
  if (variable) return `The key in use comes from ${variable}, which wins over one entered here.`;
  if (typed === 'keyring') return 'A key is stored, encrypted by the system’s keyring.';
  if (typed === 'memory')
    return 'A key is held in memory only, until Afterimage quits. No keyring could encrypt it.';
  return canStore
    ? 'It will be stored if the system’s keyring can encrypt it, and otherwise held in memory only.'
    : 'There is no keyring here, so it is held in memory only. To keep it, set ANTHROPIC_API_KEY.';
}

interface KeyFormProps {
  status: KeyStatus;
  typed: string;
  onType(typed: string): void;
}

/** Write-only: a key goes to the main process, and the window never gets it back. */
export function KeyForm({ status, typed, onType }: KeyFormProps): ReactNode {
  const save = useSubmit(async () => {
    await setKey(typed);
    onType('');
  });
  const forget = useSubmit(() => setKey(null));

  return (
    <form className="form" onSubmit={save.submit}>
      <Field label="API key" hint={describeKey(status)}>
        {(control) => (
          <div className="control-row">
            <input
              {...control}
              type="password"
              autoComplete="off"
              placeholder={status.source ? 'Paste another key' : 'sk-ant-…'}
              value={typed}
              onChange={(event) => onType(event.target.value)}
            />
            <button type="submit" className="button" disabled={save.busy || typed.trim() === ''}>
              Use key
            </button>
            {status.typed && (
              <button type="button" className="button" onClick={forget.submit}>
                Forget
              </button>
            )}
          </div>
        )}
      </Field>
      <Problem text={save.problem ?? forget.problem} />
    </form>
  );
}
