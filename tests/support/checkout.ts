import { execFile } from 'node:child_process';
import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { appPaths } from '../../electron/paths';

/** Runs a program as a user's shell would, without the variables that `npm test` and Vitest add. */
export function run(cwd, program, args, extra = {}) {
  const added = /^(npm_(?!config_(registry|cache|userconfig)$).*|NODE_ENV|VITEST.*|INIT_CWD)$/;
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !added.test(name)));
  env.PATH = env.PATH.split(':')
    .filter((folder) => !folder.includes('node_modules'))
    .join(':');
  return promisify(execFile)(program, args, { cwd, env: { ...env, ...extra }, maxBuffer: 2 ** 26 });
}

/** Makes `folder` a repository that holds the working tree, committed or not. */
export async function copyCheckout(folder) {
  const { stdout } = await run(appPaths.root, 'git', [
    'ls-files',
    '-z',
    '--cached',
    '--others',
    '--exclude-standard',
  ]);
  for (const file of stdout.split('\0').filter((name) => name && existsSync(join(appPaths.root, name)))) {
    cpSync(join(appPaths.root, file), join(folder, file));
  }
  const git = (...args) =>
    run(folder, 'git', [
      '-c',
      'user.name=Test',
      '-c',
      'user.email=test@example.invalid',
      '-c',
      'commit.gpgsign=false',
      ...args,
    ]);
  await git('init');
  await git('add', '.');
  await git('commit', '--quiet', '--message', 'Copy');
}
