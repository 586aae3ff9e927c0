import { readFile } from 'node:fs/promises';
import { basename } from 'node:path';
import type { SessionOverview } from '#shared/log/overview';
import type { ModelOverrides } from '#shared/models/models';
import { version } from '../../package.json';
import { sha256 } from './content/images';
import { writeAtomically } from './files';
import type { Home } from './home';

/** A closed session's overview, with the stamp of the log that it was made from. */
export type CachedOverview = [id: string, stamp: string, overview: SessionOverview];

const SEAL_LENGTH = 64;
// A built file's name holds a hash of its code and of what that imports, the prices included.
const BUILD = `${version} ${basename(import.meta.url)}`;

/** One check for all that makes the cache unfit: damage, other code or other prices. */
function sealOf(json: string, models: ModelOverrides): string {
  return sha256(JSON.stringify([BUILD, models, sha256(json)]));
}

/** Empty unless this build wrote the cache at these prices. */
export async function loadOverviews(home: Home, models: ModelOverrides): Promise<CachedOverview[]> {
  const text = await readFile(home.overviews, 'utf8').catch(() => '');
  const json = text.slice(SEAL_LENGTH);
  return text.startsWith(sealOf(json, models)) ? JSON.parse(json) : [];
}

export async function saveOverviews(
  home: Home,
  models: ModelOverrides,
  overviews: CachedOverview[],
): Promise<void> {
  try {
    const json = JSON.stringify(overviews);
    await writeAtomically(home.overviews, sealOf(json, models) + json);
  } catch {
    // The logs hold all of it, so a full or read-only disk only makes the next listing slower.
  }
}
