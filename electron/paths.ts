import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

// Node resolves `#package` from the nearest package.json, so source and bundle find the same folder.
const root = dirname(createRequire(import.meta.url).resolve('#package'));

export const appPaths = {
  root,
  resources: join(root, 'resources'),
  renderer: join(root, 'out', 'renderer'),
  preload: join(root, 'out', 'preload', 'preload.cjs'),
} as const;
