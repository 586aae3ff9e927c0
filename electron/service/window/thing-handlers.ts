import type { Handlers } from '#shared/app/contract';
import { ProfileStore } from '../../store/profiles';
import type { SavingParts } from '../things/saving';
import { type DownloadParts, offerDownload } from './downloads';

type ThingHandlers = Pick<Handlers, 'offerFolder' | 'saveProfile' | 'listProfiles' | 'deleteProfile'>;

/** Saves folders and profiles from a desktop. */
export function thingHandlers(parts: SavingParts & DownloadParts): ThingHandlers {
  const profiles = new ProfileStore(parts.home);
  return {
    async offerFolder({ session, path }) {
      const { savedName, saveToZip } = await import('../things/saving');
      const stem = savedName(path)
        .replace(/[^A-Za-z0-9]+/g, '-')
        .replace(/^-|-$/g, '');
      return offerDownload(parts, `${stem || 'folder'}.zip`, (zip) => saveToZip(parts, session, path, zip));
    },
    async saveProfile({ session, name, replace }) {
      const { saveProfile } = await import('../things/saving');
      return saveProfile(parts, session, name, replace);
    },
    listProfiles: () => profiles.list(),
    async deleteProfile({ name }) {
      await profiles.delete(name);
    },
  };
}
