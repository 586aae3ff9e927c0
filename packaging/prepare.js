// Runs before the build in `npm ci`, `npm pack` and an install from Git. Plain JavaScript, as no tool may be there.
import { execSync } from 'node:child_process';
import { existsSync, rmSync } from 'node:fs';

if (!existsSync('node_modules/electron-vite')) {
  if (process.env.npm_config_global === 'true') {
    console.error(`npm cannot build a package while it installs it globally.
Run \`npm pack\` with the same folder or Git URL, and install the tarball with -g.`);
    process.exit(1);
  }
  // As for `npm pack` in a fresh clone, whose output must stay the tarball's name.
  execSync('npm ci --include=dev --ignore-scripts --no-audit --no-fund', {
    stdio: ['ignore', 'ignore', 'inherit'],
  });
}

// A build keeps old chunks for the sake of an app that is running. What gets packed must have none.
rmSync('out', { recursive: true, force: true });
