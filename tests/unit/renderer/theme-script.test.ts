import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { appPaths } from '../../../electron/paths';

const read = (path: string) => readFileSync(join(appPaths.root, 'renderer', path), 'utf8');

it('names the theme’s script by its content, as the build does for every other asset', () => {
  const [path] = /\/assets\/theme-\w+\.js/.exec(read('index.html'));
  const hash = createHash('sha256')
    .update(read(`public${path}`))
    .digest('hex');
  expect(path).toBe(`/assets/theme-${hash.slice(0, 8)}.js`);
});
