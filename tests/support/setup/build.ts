import { execSync } from 'node:child_process';
import { appPaths } from '../../../electron/paths';

/** Builds `out` once, before the integration and end-to-end tests. */
export function setup(): void {
  // Vitest sets NODE_ENV to "test", which would bundle React's development build.
  const env = { ...process.env, NODE_ENV: 'production' };
  execSync('npm run --silent build', { cwd: appPaths.root, env, stdio: 'inherit' });
}
