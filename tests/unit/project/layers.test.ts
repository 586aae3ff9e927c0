import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, realpathSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join, relative } from 'node:path';
import { expect, it } from 'vitest';
import { tempFolder } from '../../support/temp';

const BIOME = createRequire(import.meta.url).resolve('@biomejs/biome/bin/biome');
const LAYERS = [
  'desktop',
  'cli',
  'web',
  'service',
  'find',
  'agent',
  'export',
  'import',
  'proxy',
  'traffic',
  'claude',
  'sandbox',
  'store',
];

/** The files that Biome refuses, under the project's own configuration. */
function refused(files) {
  const root = realpathSync(tempFolder());
  for (const name of ['biome.json', 'electron/layers.grit'])
    cpSync(new URL(`../../../${name}`, import.meta.url), join(root, name));
  for (const [name, source] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), source);
  }
  const args = [BIOME, 'lint', '--vcs-enabled=false', '--reporter=github', '--max-diagnostics=none'];
  const { stdout } = spawnSync(process.execPath, args, { cwd: root, encoding: 'utf8' });
  return [...stdout.matchAll(/^::error .*file=([^,]+)/gm)]
    .map(([, file]) => relative(root, file).replaceAll('\\', '/'))
    .sort();
}

it('refuses every import up the layers, and none down them', () => {
  const pairs = LAYERS.flatMap((from, rank) =>
    LAYERS.map((to, other) => ({ file: `electron/${from}/to-${to}.ts`, to, isUpward: other < rank })),
  );
  const files = Object.fromEntries(pairs.map(({ file, to }) => [file, `import '../${to}/any';`]));
  expect(refused(files)).toEqual(pairs.flatMap(({ file, isUpward }) => (isUpward ? file : [])).sort());
});

it('refuses an import in any form, and Electron or Node where they do not run', () => {
  const wrong = {
    'electron/agent/tools/deep.ts': "export * from '../../service/any';",
    'electron/service/electron.ts': "import 'electron';",
    'electron/store/late.ts': "await import('../cli/any');",
    'electron/store/type.ts': "export type { Any } from '../cli/any';",
    'renderer/main.ts': "import '../electron/store/any';",
    'shared/node.ts': "import 'node:fs';",
  };
  expect(refused({ ...wrong, 'electron/desktop/main.ts': "import 'electron';" })).toEqual(Object.keys(wrong));
});

it('keeps Docker and Kubernetes behind the Backend, and the budget free of imports', () => {
  const wrong = {
    'electron/desktop/leak.ts': "import 'dockerode';",
    'electron/sandbox/leak.ts': "export type { Container } from 'dockerode';",
    'electron/service/leak.ts': "import '../sandbox/docker/engine';",
    'electron/service/pod.ts': "export type { V1Pod } from '@kubernetes/client-node';",
    'electron/service/pods.ts': "import '../sandbox/kubernetes/pods';",
    'renderer/leak.ts': "export type { Container } from 'dockerode';",
    'shared/budget/library.ts': "import 'zod';",
    'shared/budget/outside.ts': "export type { Any } from '../log/any';",
  };
  const right = {
    'electron/sandbox/docker/engine.ts': "import 'dockerode';",
    'electron/sandbox/kubernetes/api.ts': "import '@kubernetes/client-node';",
    'electron/service/cluster.ts': "await import('../sandbox/kubernetes/backend');",
    'electron/service/engine.ts': "await import('../sandbox/docker/backend');",
    'shared/budget/inside.ts': "import './any';",
  };
  expect(refused({ ...wrong, ...right })).toEqual(Object.keys(wrong));
});

it('refuses an import cycle, even one of types', () => {
  const cycle = {
    'shared/one.ts': "import type { Two } from './two';\nexport type One = Two[];",
    'shared/two.ts': "import type { One } from './one';\nexport type Two = { one: One };",
  };
  expect(refused(cycle)).toEqual(Object.keys(cycle));
});
