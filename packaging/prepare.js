// Runs before the build in `npm ci`, `npm pack` and an install from Git. Plain JavaScript, as no tool may be there.
import { existsSync, rmSync } from 'node:fs';

if (!existsSync('node_modules/electron-vite')) {
  console.error(`Afterimage cannot be built without its development dependencies.
In a clone, run: npm ci --include=dev
npm leaves them out of a global install from Git. Run \`npm pack GIT_URL\`, and install the tarball with -g.`);
  process.exit(1);
}

// A build keeps old chunks for the sake of an app that is running. What gets packed must have none.
rmSync('out', { recursive: true, force: true });
