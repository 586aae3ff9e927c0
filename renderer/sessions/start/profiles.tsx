import { type ReactNode, useEffect, useState } from 'react';
import type { Profile } from '#shared/desktop/things';
import { formatBytes } from '#shared/format';
import { report, service } from '../../state/link';
import { Dialog, DialogActions, DialogEnd } from '../../ui/Dialog';
import { Field, Problem, useSubmit } from '../../ui/forms/fields';

function useProfiles(): [Profile[], (profiles: Profile[]) => void] {
  const [profiles, setProfiles] = useState<Profile[]>([]);
  useEffect(() => report(service.call('listProfiles', {}).then(setProfiles)), []);
  return [profiles, setProfiles];
}

interface ProfileFieldProps {
  profile: string | undefined;
  onChange(profile: string | undefined): void;
}

export function ProfileField({ profile, onChange }: ProfileFieldProps): ReactNode {
  const [profiles, setProfiles] = useProfiles();
  const [doomed, setDoomed] = useState<string>();
  const deleting = useSubmit(async () => {
    if (profile) await service.call('deleteProfile', { name: profile });
    setProfiles(profiles.filter(({ name }) => name !== profile));
    setDoomed(undefined);
    onChange(undefined);
  });
  const hint =
    profiles.length > 0
      ? 'A saved home folder, with its logins.'
      : 'A saved home folder, with its logins. Make one with “Save as profile” in a session’s ··· menu.';

  return (
    <Field label="Profile" hint={hint}>
      {(control) => (
        <>
          <div className="control-row">
            <select
              {...control}
              value={profile ?? ''}
              onChange={({ target }) => onChange(target.value || undefined)}
            >
              <option value="">None</option>
              {profiles.map(({ name, bytes, savedAt }) => (
                <option key={name} value={name}>
                  {name} ({new Date(savedAt).toLocaleDateString()}, {formatBytes(bytes)})
                </option>
              ))}
            </select>
            {/* Before the other button, so that a double click on that one deletes nothing. */}
            {profile && doomed === profile && (
              <button type="button" className="button destructive" onClick={deleting.submit}>
                Delete for good
              </button>
            )}
            {profile && (
              <button
                type="button"
                className="button"
                onClick={() => setDoomed(doomed === profile ? undefined : profile)}
              >
                {doomed === profile ? 'Keep' : 'Delete…'}
              </button>
            )}
          </div>
          <Problem text={deleting.problem} />
        </>
      )}
    </Field>
  );
}

export function SaveProfileDialog({ session, onClose }: { session: string; onClose(): void }): ReactNode {
  const [profiles] = useProfiles();
  const [typed, setTyped] = useState('');
  const [saved, setSaved] = useState<Profile>();
  const name = typed.trim();
  const replace = profiles.some((each) => each.name.toLowerCase() === name.toLowerCase());
  const { submit, busy, problem } = useSubmit(async () =>
    setSaved(await service.call('saveProfile', { session, name, replace })),
  );

  return (
    <Dialog title="Save as profile" onClose={onClose}>
      {saved ? (
        <div className="form">
          <p role="status">
            Saved “{saved.name}” ({formatBytes(saved.bytes)}). Choose it in New session, under “Start from my
            things”.
          </p>
          <DialogEnd>Done</DialogEnd>
        </div>
      ) : (
        <form className="form" onSubmit={submit}>
          <p>Later sessions can start from this home folder, with Firefox’s logins.</p>
          <Field label="Name" hint="The folder is kept on this computer, and no export holds it.">
            {(control) => (
              <input {...control} required value={typed} onChange={({ target }) => setTyped(target.value)} />
            )}
          </Field>
          {replace && (
            <p className="note tone-warning">
              This replaces the profile of that name. Replays and forks of its sessions will start without it.
            </p>
          )}
          {busy && (
            <p className="hint" role="status">
              Saving… If Firefox is open, this waits up to 16 seconds for it to write its logins.
            </p>
          )}
          <Problem text={problem} />
          <DialogActions submit={replace ? 'Replace' : 'Save'} busy={busy} destructive={replace} />
        </form>
      )}
    </Dialog>
  );
}
