// Runs before the build in `npm ci`, `npm pack` and an install from Git. Plain JavaScript, as no tool may be there.
import { execSync } from 'node:child_process';
import { existsSync, rmSync } from 'node:fs';

const { npm_config_global: isGlobal, npm_config_install_links: copiesPackages } = process.env;

if (!existsSync('node_modules/electron-vite')) {
  if (isGlobal === 'true' && copiesPackages !== 'true') {
    console.error(`npm would link to a folder that has no dependencies, or that it is about to delete.
Run the same command with --install-links.`);
    process.exit(1);
  }
  // npm leaves the build's tools out of a global install. Its output must not mix with that of `npm pack`.
  execSync('npm ci --global=false --prefix . --include=dev --ignore-scripts --no-audit --no-fund', {
    stdio: ['ignore', 'ignore', 'inherit'],
  });
}

// A build keeps old chunks for the sake of an app that is running. What gets packed must have none.
rmSync('out', { recursive: true, force: true });
