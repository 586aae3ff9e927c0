import { createHmac, randomBytes } from 'node:crypto';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { hasCode } from './files';
import { type Home, OWNER_ONLY } from './home';

function secretOf({ root }: Home): Buffer {
  const path = join(root, 'seal');
  mkdirSync(root, { recursive: true, mode: OWNER_ONLY.folder });
  try {
    writeFileSync(path, randomBytes(32), { flag: 'wx', mode: OWNER_ONLY.file });
  } catch (error) {
    if (!hasCode(error, 'EEXIST')) throw error;
  }
  return readFileSync(path);
}

/** A mark that only this data folder can make for a value, so that a log from elsewhere cannot claim it. */
export function sealOf(home: Home, value: unknown): string {
  return createHmac('sha256', secretOf(home)).update(JSON.stringify(value)).digest('base64url');
}
