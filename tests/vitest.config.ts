import { availableParallelism } from 'node:os';
import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';
import { FileTimes } from './support/setup/file-times.ts';
import { NO_CLOUD_IDENTITY } from './support/setup/no-cloud-identity.ts';

const OWN_VARIABLES =
  /^((ANTHROPIC|AWS|GOOGLE|GCLOUD|GCE|CLOUD_ML|CLOUDSDK)_.*|AFTERIMAGE_(HOME|KEEP_IMAGES|PROVIDER))$/i;

// A developer's own key, endpoint and sessions must never reach a test or a process that it starts.
for (const name of Object.keys(process.env)) {
  if (OWN_VARIABLES.test(name)) delete process.env[name];
}
// Nor may the clouds' SDKs look for credentials on a metadata server or in the developer's files.
Object.assign(process.env, NO_CLOUD_IDENTITY);

/**
 * These wait for a real screen to settle, and a program that is starved of the processor looks settled.
 * They mostly sleep, so they run two at a time, after the files that keep the cores busy.
 */
const SETTLING = [
  'tests/integration/{sandbox,find}/**/*.test.ts',
  'tests/integration/**/replay.test.ts',
  'tests/integration/cli/things.test.ts',
  'tests/e2e/window-{forgetting,fork,live,replay}.test.ts',
  // Chromium drops requests when an interface comes or goes, so this waits for the other files' pods too.
  'tests/integration/kubernetes/window.test.ts',
];

const SYSTEM = { globalSetup: 'tests/support/setup/build.ts', testTimeout: 180_000, hookTimeout: 180_000 };

export default defineConfig({
  root: fileURLToPath(new URL('..', import.meta.url)),
  test: {
    // Vitest would leave a core free, which on two cores is one file at a time.
    maxWorkers: availableParallelism(),
    reporters: ['default', ...(process.env.GITHUB_ACTIONS ? ['github-actions'] : []), new FileTimes()],
    expect: { poll: { timeout: 20_000 } },
    projects: [
      {
        extends: true,
        test: {
          name: 'unit',
          include: ['tests/unit/**/*.test.{ts,tsx}'],
          testTimeout: 60_000,
          hookTimeout: 60_000,
        },
      },
      {
        extends: true,
        test: {
          ...SYSTEM,
          name: 'system',
          include: ['tests/{integration,e2e}/**/*.test.ts'],
          exclude: SETTLING,
        },
      },
      {
        extends: true,
        test: {
          ...SYSTEM,
          name: 'system-settling',
          include: SETTLING,
          maxWorkers: 2,
          sequence: { groupOrder: 1 },
        },
      },
    ],
  },
});
